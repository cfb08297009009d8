// Keeps the page connected to whichever daemon serves its address.

import { useEffect, useRef, useState } from "preact/hooks";
import { endedCode, type PageMessage, type PageState, type PageWish, type Usage } from "../../daemon/protocol/page.ts";

/** `lost` may still come back. `gone` has not, and `ended` was the user's wish. */
export type Status = "connecting" | "open" | "lost" | "gone" | "ended";

export interface Link {
  readonly status: Status;
  readonly state: PageState | undefined;
  readonly usage: Usage | undefined;
  readonly wish: (wish: PageWish) => void;
}

const retryMs: number = 500;
/** Each attempt shows the token to whoever has the port by then, so they do not go on for ever. */
const attemptLimit: number = 40;

export function useLink(): Link {
  const [status, setStatus] = useState<Status>("connecting");
  const [state, setState] = useState<PageState | undefined>(undefined);
  const [usage, setUsage] = useState<Usage | undefined>(undefined);
  const current = useRef<WebSocket | undefined>(undefined);
  useEffect(() => {
    let attempts = 0;
    const connect = (): void => {
      const socket = new WebSocket(`ws://${location.host}${location.pathname}events`);
      current.current = socket;
      socket.addEventListener("message", ({ data }: MessageEvent<string>) => {
        const message: PageMessage = JSON.parse(data);
        attempts = 0;
        setStatus("open");
        if (message.kind === "state") setState(message.state);
        else setUsage(message.usage);
      });
      socket.addEventListener("close", ({ code }) => {
        attempts += 1;
        const next = code === endedCode ? "ended" : attempts > attemptLimit ? "gone" : "lost";
        setStatus(next);
        if (next === "lost") setTimeout(connect, retryMs);
      });
    };
    connect();
  }, []);
  return { status, state, usage, wish: (wish) => current.current?.send(wish) };
}
