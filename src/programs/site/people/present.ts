import { type Actor, rolePermissions } from "../../../services/site/Access.ts"
import type { Me, PersonDetail } from "../../../services/site/api/PeopleApi.ts"
import type { Person } from "../../../services/site/model/Person.ts"

export const actorOf = ({ id, name, role }: Pick<Person, "id" | "name" | "role">): Actor => ({
  id,
  name,
  permissions: rolePermissions[role],
})

export const detailOf = ({ passwordHash, ...person }: Person): PersonDetail => ({
  ...person,
  hasPassword: passwordHash !== null,
})

export const meOf = (person: Person): Me => ({ ...actorOf(person), person: detailOf(person) })
