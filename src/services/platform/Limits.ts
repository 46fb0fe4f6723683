/** What hosted Cloudflare allows. The local runtime lets most of these pass; the in-memory layers do not. */

const mebibyte = 1024 * 1024

export const database = {
  maxParameters: 100,
  maxSqlBytes: 100_000,
  /** Of one value, and of one whole row. */
  maxValueBytes: 2_000_000,
  maxColumns: 100,
  maxLikePatternBytes: 50,
  maxCompoundTerms: 5,
  maxFunctionArguments: 32,
  maxExpressionDepth: 100,
  /** In one request or one attempt at a step. */
  maxRoundTrips: 1000,
} as const

export const blobs = {
  maxKeyBytes: 1024,
  maxMetadataBytes: 8192,
  maxKeysPerCall: 1000,
  minPartBytes: 5 * mebibyte,
  maxParts: 10_000,
  minWriteIntervalMs: 1000,
} as const

/** Durable Objects with SQLite. */
export const objects = {
  maxParameters: 100,
  maxSqlBytes: 100_000,
  maxValueBytes: 2_000_000,
  maxAlarmRetries: 6,
} as const

/** Of an alarm handler, and of a scheduled invocation. */
export const maxWallTimeMs = 15 * 60 * 1000

export const workflows = {
  /** Of a step's result, and of an instance's params. */
  maxResultBytes: mebibyte,
  maxStateBytes: 1024 * mebibyte,
  maxStepNameLength: 256,
  maxSleepMs: 365 * 24 * 60 * 60 * 1000,
  maxRetries: 10_000,
  maxTimeoutMs: 30 * 60 * 1000,
  maxInstancesPerCall: 100,
  /** Of one Workflow. */
  maxInstancesPerSecond: 100,
  instanceId: /^\w[\w-]{0,99}$/,
  /** Per instance. Sleeps do not count. */
  maxSteps: 10_000,
} as const

/** How long work may go on after its request has been answered. */
export const maxBackgroundMs = 30_000

/** Calls to D1, R2 and other hosts in one request or one Workflow instance, as both wrangler files set it. */
export const maxSubrequests = 1_000_000
