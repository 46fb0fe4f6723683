/** Titles and error messages come from elsewhere. Apart from colour, nothing in them may steer a terminal. */
export const printable = (text: string): string =>
  // oxlint-disable-next-line no-control-regex
  text.replace(/\x1b(?!\[(?:[12]|22|3[1239])m)|[\x00-\x08\x0b-\x1a\x1c-\x1f\x7f-\x9f]/g, " ")
