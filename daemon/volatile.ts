// The variables that do not count when a test copies or lists the whole environment. One read by name always counts.

import picomatch from "picomatch";

const VOLATILE: readonly string[] = [
  // The shell and how the command was reached. Programs found through PATH are observed one by one.
  "_ PWD OLDPWD SHLVL PATH MANPATH INFOPATH FPATH INIT_CWD NODE EDITOR COLOR PS1 HIST* DEVER_* DIRENV_* __MISE_*",
  "npm_package_json npm_config_local_prefix npm_node_execpath FNM_MULTISHELL_PATH STARSHIP_* ATUIN_* P9K_* _P9K_*",
  // The terminal and the login.
  "TERM TERM_* COLORTERM COLORFGBG COLUMNS LINES TTY GPG_TTY WINDOWID WINDOW STY TMUX TMUX_* ZELLIJ* LC_TERMINAL*",
  "ITERM_* KITTY_* ALACRITTY_* WEZTERM_* GHOSTTY_* KONSOLE_* GNOME_TERMINAL_* VTE_* WT_* VSCODE_* GIT_ASKPASS TERMINAL_*",
  "SSH_* DISPLAY XAUTHORITY DBUS_* XDG_SESSION_* XDG_VTNR XDG_ACTIVATION_TOKEN DESKTOP_STARTUP_ID SESSION_MANAGER",
  "SECURITYSESSIONID LaunchInstanceID XPC_* __CF* WSL_INTEROP INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID HOSTNAME",
  // One job of a CI service.
  "GITHUB_{RUN_*,ACTION,ACTION_*,ACTOR*,TRIGGERING_ACTOR,JOB,SHA,REF*,*_REF,*_SHA,EVENT_*,ENV,PATH,OUTPUT,STATE,STEP_SUMMARY}",
  "RUNNER_{NAME,TRACKING_ID} ACTIONS_* ImageVersion CI_{JOB,PIPELINE,COMMIT,RUNNER,CONCURRENT,MERGE_REQUEST,BUILD}_*",
  "CIRCLE_* BUILDKITE_* TRAVIS_* BITBUCKET_* CODEBUILD_* BUILD_{ID,NUMBER,URL,TAG,DISPLAY_NAME,BUILDID,BUILDNUMBER}",
  "EXECUTOR_NUMBER JENKINS_NODE_COOKIE SYSTEM_{JOB,TASK,PLAN,TIMELINE}* GIT_{COMMIT,PREVIOUS_*}",
].flatMap((line) => line.split(" "));

const matchers = new WeakMap<readonly string[], (name: string) => boolean>();

/** `ignore` is the configuration's `env.ignore`. */
export function isVolatile(name: string, ignore: readonly string[]): boolean {
  let matches = matchers.get(ignore);
  if (!matches) {
    const pattern = new RegExp([...VOLATILE, ...ignore].map((glob) => picomatch.makeRe(glob).source).join("|"));
    matchers.set(ignore, (matches = (each) => pattern.test(each)));
  }
  return matches(name);
}
