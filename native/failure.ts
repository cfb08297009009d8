// The tagged error for a command that cannot do its job: usage, configuration or environment.

/** Its message names the cause and the remedy. It reaches the user as exit status 2. */
export class Failure extends Error {
  readonly id: string;

  constructor(id: string, message: string) {
    super(message);
    this.id = id;
  }
}
