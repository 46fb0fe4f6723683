import { Avatar, Burger, Button, Drawer, Group, Menu, Text, UnstyledButton, useMantineColorScheme } from "@mantine/core"
import { useDisclosure } from "@mantine/hooks"
import { Check, ChevronsUpDown, LogOut, Monitor, Moon, Sun } from "lucide-react"
import { type ReactNode, useRef } from "react"
import { NavLink } from "react-router"
import mark from "./mark.svg"
import type { Destination } from "./screens.tsx"

interface Props {
  readonly title: string
  readonly destinations: ReadonlyArray<Destination>
  /** Under the navigation. */
  readonly footer?: ReactNode
  readonly person: string
  /** More items for the person's menu. */
  readonly menu?: ReactNode
  readonly onSignOut: () => void
  readonly children: ReactNode
}

const schemes = [
  ["light", "Light", Sun],
  ["dark", "Dark", Moon],
  ["auto", "Like the system", Monitor],
] as const

const Brand = ({ title }: { title: string }) => (
  <Group gap={10} px={6} wrap="nowrap" miw={0}>
    <img src={mark} alt="" width={28} height={28} />
    <Text ff="heading" fz={17} fw={550} lh={1.1} lineClamp={2} pt={3}>
      {title}
    </Text>
  </Group>
)

const PersonMenu = ({ person, menu, onSignOut }: Props) => {
  const { colorScheme, setColorScheme } = useMantineColorScheme()
  return (
    <Menu position="top-start" width={208}>
      <Menu.Target>
        <UnstyledButton className="sidebar-link" pl={6}>
          <Avatar name={person} color="pine" size={24} aria-hidden />
          <Text size="sm" truncate flex={1}>
            {person}
          </Text>
          <ChevronsUpDown role="img" aria-label="account and appearance" />
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        {schemes.map(([scheme, label, Icon]) => (
          <Menu.Item
            key={scheme}
            leftSection={<Icon />}
            rightSection={scheme === colorScheme && <Check aria-label="chosen" />}
            onClick={() => setColorScheme(scheme)}
          >
            {label}
          </Menu.Item>
        ))}
        <Menu.Divider />
        {menu}
        <Menu.Item leftSection={<LogOut />} onClick={onSignOut}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  )
}

const Sidebar = ({ onGo, ...props }: Props & { onGo: () => void }) => (
  <div className="sidebar">
    <Brand title={props.title} />
    <nav aria-label="Console">
      {Array.from(
        Map.groupBy(props.destinations, ({ group }) => group),
        ([group, members]) => (
          <div key={group}>
            <div className="sidebar-group">{group}</div>
            {members.map(({ to, label, icon: Icon }) => (
              <NavLink key={to} to={to} className="sidebar-link" onClick={onGo}>
                <Icon />
                {label}
              </NavLink>
            ))}
          </div>
        ),
      )}
    </nav>
    {props.footer}
    <PersonMenu {...props} />
  </div>
)

/** The navigation around every screen: a sidebar, or on a phone a drawer. */
export const Frame = (props: Props) => {
  const [opened, { open, close }] = useDisclosure()
  const main = useRef<HTMLElement>(null)
  return (
    <div className="frame">
      <Button className="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </Button>
      <header className="frame-bar">
        <Burger size="sm" onClick={open} aria-label="Open the navigation" />
        <Brand title={props.title} />
      </header>
      <aside className="frame-side">
        <Sidebar {...props} onGo={close} />
      </aside>
      <Drawer.Root opened={opened} onClose={close} position="left" size={264}>
        <Drawer.Overlay />
        <Drawer.Content aria-label="Navigation">
          <Sidebar {...props} onGo={close} />
        </Drawer.Content>
      </Drawer.Root>
      <main id="content" ref={main} tabIndex={-1}>
        {props.children}
      </main>
    </div>
  )
}
