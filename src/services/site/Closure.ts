import { Unavailable } from "../platform/Refusals.ts"

/** Why the site is closed to visitors and editors. A run that fails reopens it, unless it is "partly-rewound". */
export type Closure = "restoring" | "about-to-rewind" | "partly-rewound"

const notices: Record<Closure, string> = {
  restoring: "This site is being restored. Try again in a few minutes.",
  "about-to-rewind": "The site is about to be rewound. It will be back shortly.",
  "partly-rewound": "The site is being rewound. It will be back when that has finished.",
}

export const siteClosed = (closure: Closure): Unavailable => new Unavailable({ message: notices[closure] })
