/** JSON with comments and trailing commas, as people write jobs files, manifests and the configs of other schedulers. */
import * as Result from "effect/Result"
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser"

export const jsoncOptions = { allowTrailingComma: true }

export const parseJsonc = (source: string): Result.Result<unknown, { offset: number; problem: string }> => {
  const errors: Array<ParseError> = []
  // The parser collects its errors, and throws only when it runs out of stack.
  const parsed = Result.try({
    try: (): unknown => parse(source, errors, jsoncOptions),
    catch: () => ({ offset: 0, problem: "nested too deeply" }),
  })
  const [first] = errors
  return first
    ? Result.fail({ offset: first.offset, problem: `not valid JSON (${printParseErrorCode(first.error)})` })
    : parsed
}

export const lineAt = (source: string, offset: number): number => source.slice(0, offset).split(/\r\n?|\n/).length
