import { execFile } from "node:child_process"
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs"
import { delimiter, join } from "node:path"
import { promisify } from "node:util"
import { cleanEnvironment, repository } from "./cli.ts"

/** As in a user's shell: the machine's own Node, and nothing that the `npm test` around us says about its package. */
export const shellEnvironment = () => ({
  ...Object.fromEntries(
    Object.entries(cleanEnvironment()).filter(
      ([name]) => !/^(npm_(package|lifecycle|command|config_(local_)?prefix)|NODE_ENV|VITEST)/.test(name),
    ),
  ),
  PATH: process.env.PATH?.split(delimiter)
    .filter((folder) => !folder.endsWith(".bin"))
    .join(delimiter),
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_prefer_offline: "true",
})

/** Runs a program to its end, and gives its standard output. */
export const run = async (cwd: string, program: string, ...args: Array<string>): Promise<string> => {
  const env = shellEnvironment()
  const { stdout } = await promisify(execFile)(program, args, { cwd, env }).catch((error) => {
    throw new Error(`${program} ${args.join(" ")} failed:\n${error.stdout}\n${error.stderr}`)
  })
  return stdout
}

/** A repository of the files as they are now, committed or not, with nothing installed or built. */
export const freshClone = async (folder: string): Promise<string> => {
  const files = await run(repository, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
  for (const file of files.split("\0").filter((file) => file !== "" && existsSync(join(repository, file)))) {
    cpSync(join(repository, file), join(folder, file))
  }
  await run(folder, "git", "init", "--quiet")
  await run(folder, "git", "add", "--all")
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
  await run(folder, "git", ...author, "commit", "--quiet", "--message", "All")
  return folder
}

export const pack = async (folder: string, destination: string): Promise<string> => {
  const printed = await run(folder, "npm", "pack", "--silent", "--pack-destination", destination)
  return join(destination, printed.trim().split("\n").at(-1) ?? "")
}

export const newProject = async (folder: string, ...packages: Array<string>): Promise<string> => {
  mkdirSync(folder)
  writeFileSync(join(folder, "package.json"), '{ "private": true, "type": "module" }')
  await run(folder, "npm", "install", ...packages)
  return folder
}
