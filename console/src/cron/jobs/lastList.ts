/** The search and page of the list of jobs, as it was last shown. A job's link back leads there. */
export const lastList = { search: "" }
