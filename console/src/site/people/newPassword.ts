import { limits } from "../../../../src/services/site/model/Limits.ts"

/** The props of an input in which a password is chosen. */
export const newPassword = {
  description: `At least ${limits.minPasswordLength} characters. A few unrelated words do well.`,
  autoComplete: "new-password",
  minLength: limits.minPasswordLength,
  required: true,
}
