// Types for the framing classes that ws exports and its typings leave out.

import type { Writable } from "node:stream";

declare module "ws" {
  export const Receiver: new (options: { maxPayload: number }) => Writable;
  export const Sender: {
    frame(
      data: Buffer,
      options: { fin: true; opcode: number; mask: true; readOnly: true; generateMask: (mask: Buffer) => void },
    ): Buffer[];
  };
}
