// `ui` on a temporary project, and Chromium to look at it.

import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";
import { startWatch } from "../watch/watching.ts";

const executablePath = process.env.PATH.split(path.delimiter)
  .map((folder) => path.join(folder, "chromium"))
  .find((file) => fs.existsSync(file));

export const whyNoChromium = executablePath ? false : "chromium is not on PATH";

export async function startUi(t, project, words = []) {
  const ui = startWatch(t, project, words, { command: "ui" });
  const [{ url }] = await ui.until({ kind: "page" });
  return { ...ui, url: new URL(url) };
}

/** `faults` collects the page's errors, and every address that it asks for outside `url`. */
export async function openPage(t, url) {
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  const faults = [];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url.href) || faults.push(request.url()));
  await page.goto(url.href);
  return { page, faults };
}
