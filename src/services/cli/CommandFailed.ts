import * as Schema from "effect/Schema"

/** Ends a command with exit code 1. The message is all that the user sees: it names the cause and what to do. */
export class CommandFailed extends Schema.TaggedError<CommandFailed>()("CommandFailed", { message: Schema.String }) {}
