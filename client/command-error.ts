// The client's error for a command that could not do its job.

/** Its message names the cause and the remedy. It reaches the user as exit status 2. */
export class CommandError extends Error {
  readonly id: string;

  constructor(id: string, message: string) {
    super(message);
    this.id = id;
  }
}
