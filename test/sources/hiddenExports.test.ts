/** What WordPress and Ghost showed to some readers only. */
import { describe, expect, it } from "vitest"
import { bytesOf, read, wxr, wxrItem, wxrMeta } from "./read.ts"

const readXml = (...nodes) => read(bytesOf(wxr(...nodes)))
const block = (name, settings = "", inside = "<p>Medlar.</p>") =>
  `<!-- wp:${name} ${settings && `${settings} `}-->${inside}<!-- /wp:${name} -->`

describe("WordPress", () => {
  const withMeta = async (key, value) => (await readXml(wxrItem(1, {}, wxrMeta({ [key]: value })))).entries[0]
  const withContent = async (content) => (await readXml(wxrItem(1, { content }))).entries[0]

  it.each([
    ["_jetpack_newsletter_access", "paid_subscribers"],
    ["_jetpack_memberships_contains_paid_content", "1"],
    ["_members_access_role", "editor"],
    ["rcp_subscription_level", 'a:1:{i:0;s:1:"2";}'],
    ["_is_paid", "1"],
    ["_wpmem_block", "1"],
    ["s2member_ccaps_req", "music"],
    ["patreon-level", "5"],
    ["pms-content-restrict-user-status", "loggedin"],
    ["groups-read", "3"],
    ["um_content_restriction", 'a:2:{s:26:"_um_custom_access_settings";b:1;s:14:"_um_accessible";i:2;}'],
    ["_elementor_data", '[{"settings":{"e_display_conditions":["x"]}}]'],
    ["acme_requiresLogin", "yes"],
    ["is_public", "0"],
    ["wp_protect_post", "abc"],
    ["_crm_access_tags", "4"],
    ["_chain_post_locks", '[{"address":"0x1"}]'],
    ["crm-settings", 'a:2:{s:5:"color";s:3:"red";s:12:"lock_content";s:1:"1";}'],
    ["acme", '{"rules":[{"who":["subscribers"]}]}'],
    ["acme_mode", "logged_in"],
    ["_wp_page_template", "template-members-only.php"],
    ["_links_to", "https://other.example/"],
    ["nur_mitglieder", "1"],
    ["_elementor_data", '[{"settings":{"hide_desktop":"hidden-desktop","hide_mobile":"hidden-mobile"}}]'],
  ])("holds a post whose %s is %s", async (key, value) => {
    expect(await withMeta(key, value)).toMatchObject({ isPublic: false, held: expect.stringContaining(key) })
  })

  it.each([
    ["_jetpack_newsletter_access", "everybody"],
    ["_jetpack_newsletter_tier_id", "0"],
    ["_jetpack_memberships_contains_paid_content", ""],
    ["_jetpack_dont_email_post_to_subs", "1"],
    ["um_content_restriction", 'a:2:{s:26:"_um_custom_access_settings";b:0;s:14:"_um_accessible";i:0;}'],
    ["_wc_memberships_force_public", "yes"],
    ["_genesis_hide_title", "1"],
    ["crm-settings", 'a:2:{s:12:"lock_content";i:0;s:10:"allow_tags";a:0:{}}'],
    ["theme_options", 'a:3:{s:12:"hide_widgets";b:1;s:7:"enabled";b:0;s:5:"title";s:7:"Members";}'],
    [
      "_fl_builder_data",
      'a:1:{s:1:"a";O:8:"stdClass":2:{s:18:"visibility_display";s:0:"";s:16:"visibility_logic";s:2:"[]";}}',
    ],
    ["_elementor_data", '[{"settings":{"premium_title":"A","hide_mobile":"hidden-mobile"}}]'],
    ["_EventStartDate", "2035-01-01 10:00:00"],
    ["team_member_name", "Ada"],
    ["_wp_old_slug", "members-only"],
    ["_edit_lock", "1700000000:1"],
    ["_yoast_wpseo_title", "Members"],
  ])("publishes a post whose %s is '%s'", async (key, value) => {
    expect((await withMeta(key, value)).isPublic).toBe(true)
  })

  it.each([
    "<p>Free.</p><!-- wp:jetpack/paywall /--><p>Medlar.</p>",
    block("premium-content/container", "", block("premium-content/subscriber-view")),
    block("pmpro/membership", '{"levels":["1"]}'),
    block("acme/vault", "", block("paragraph")),
    block("paragraph", '{"metadata":{"blockVisibility":false}}'),
    block("group", '{"blockVisibility":{"controlSets":[{"id":1,"enable":true,"controls":{"userRole":{}}}]}}'),
    block("paragraph", '{"editorskit":{"loggedout":false}}'),
    block("paragraph", '{"acmeLoggedInOnly":true}'),
    "[restrict level=2]Medlar.[/restrict]",
    "[s2If is_user_logged_in()]Medlar.[/s2If]",
    "[MM_Member_Decision isMember='true']Medlar.[/MM_Member_Decision]",
    "[vault]Medlar.[/vault]",
    "Free.\n\n[paywall]\n\nMedlar.",
    '[vc_row disable_element="yes"]Medlar.[/vc_row]',
    '[et_pb_text disabled="on"]Medlar.[/et_pb_text]',
    "[su_box][members]Medlar.[/members][/su_box]",
    '[caption]<img src="a.png"> [private]Medlar.[/private][/caption]',
    '<div style="display: none">Medlar.</div>',
    "<pre>[restrict]Medlar.[/restrict]</pre>",
    "[level_content]Medlar.[/level_content]",
    "<p hidden>Medlar.</p>",
    ...[
      "<!--acme-wall-->",
      "<!-- paywall starts here -->",
      "<!--ここから-->",
      "<p>___ACME_WALL___</p>",
      "<!-- wp:acme/cutoff /-->",
    ].map((marker) => `<p>Free.</p>${marker}<p>Medlar.</p>`),
    block("acme/zone"),
    block("acme/box", '{"startDate":"2035-01-01"}'),
    block("paragraph", '{"acme":{"rules":[{"logic":"false"}]}}'),
    block("paragraph", '{"acmeHideDesktop":true,"acmeHideTab":true,"acmeHideMob":true}'),
    '[acme_container status="published_until"]Medlar.[/acme_container]',
    '[acme_box until="31/12/2020"]Medlar.[/acme_box]',
    '[acme_box mode="members"]Medlar.[/acme_box]',
    "[note]Medlar.[/note]",
    "<p>Free.</p><p>[acme_wall]</p><p>Medlar.</p>",
    "[секрет]Medlar.[/секрет]",
    "[ここから有料] Medlar.",
    ...["members-only", "a hidden", "d-none", "is-hidden"].map((name) => `<div class="${name}"><b>Medlar.</b></div>`),
    '<em style="DISPLAY : none">Medlar.</em>',
    "<template><p>Medlar.</p></template>",
    '<style>a { color: red } .post p.a, b { display: none }</style><p class="b a">Medlar.</p>',
    '<style>#a p { visibility: hidden }</style><div id="a"><p>Medlar.</p></div>',
  ])("holds %s", async (content) => {
    expect(await withContent(content)).toMatchObject({ isPublic: false, held: expect.any(String) })
  })

  it.each([
    block("kadence/rowlayout", "", block("kadence/column", "", block("paragraph"))),
    block("jetpack/tiled-gallery"),
    "<p>Text.</p><!-- wp:jetpack/subscriptions /-->",
    block("group", '{"templateLock":"all","lock":{"move":true},"metadata":{"name":"Hidden gems"}}'),
    '[vc_row][vc_column hide_on_mobile="yes"]Text.[/vc_column][/vc_row]',
    "[contact-form id=1] [jetpack_subscription_form] [sic] [members of the board agreed]",
    "[[restrict]a[/restrict]] <code>[vault]a[/vault] b[private]</code>",
    "[woocommerce_cart] [acme_related_posts] [acme_gallery] Text. <p>[acme_signature]</p>",
    "<!--StartFragment-->A<!--more-->B<!--nextpage-->C<!-- Begin Mailchimp Signup Form -->D<!-- .entry -->E",
    block("yoast/how-to-block") +
      block("rank-math/toc-block") +
      "<!-- wp:envira/envira-gallery /-->" +
      block("acme/recipe"),
    block("acme/countdown-box", '{"endDate":"2035-01-01"}'),
    block("uagb/container", '{"UAGHideMob":true,"label":"Premium"}'),
    '[fusion_builder_container status="published" publish_date="2020-01-01" hide_on_mobile="small-visibility"]A[/fusion_builder_container]',
    '<p class="d-none d-md-block">A</p><p class="hidden md:flex overflow-hidden">B</p><p class="screen-reader-text team-members">C</p>',
    '<style>@media (max-width: 40em) { .a { display: none } } .a::after, .menu p { display: none }</style><p class="a">A</p>',
    '<span aria-hidden="true" class="a hidden b">*</span>',
  ])("publishes %s", async (content) => expect((await withContent(content)).isPublic).toBe(true))

  it("passes a restriction on to children, and to the posts of a category and its subcategories", async () => {
    const category = (slug, parent, extra = "") =>
      `<wp:category><wp:category_nicename>${slug}</wp:category_nicename><wp:category_parent>${parent}</wp:category_parent>${extra}</wp:category>`
    const { entries } = await readXml(
      category(
        "club",
        "",
        wxrMeta({ rcp_restricted_meta: 'a:1:{s:9:"paid_only";b:1;}' }).replaceAll("postmeta", "termmeta"),
      ),
      category("minutes", "club"),
      wxrItem(1, { post_type: "page", post_parent: 2 }),
      wxrItem(2, { post_type: "page" }, wxrMeta({ _members_access_role: "editor" })),
      wxrItem(3, {}, '<category domain="category" nicename="minutes">Minutes</category>'),
      wxrItem(4),
    )
    expect(entries.map(({ isPublic }) => isPublic)).toEqual([false, false, false, true])
  })

  it.each([
    wxrItem(2, { post_type: "memberpressrule" }),
    wxrItem(2, { post_type: "page", content: "[pmpro_account]" }),
  ])("holds all of a site whose membership rules are not in the export", async (sign) =>
    expect((await readXml(wxrItem(1), sign)).entries[0].held).toContain("membership plugin"),
  )

  it("holds what the site's Additional CSS hid", async () => {
    const css = wxrItem(3, { post_type: "custom_css", content: ".a { display: none }" })
    const { entries } = await readXml(wxrItem(1, { content: '<p class="a">Medlar.</p>' }), wxrItem(2), css)
    expect(entries.map(({ isPublic }) => isPublic)).toEqual([false, true])
  })

  it("does not hold a draft, which no group may publish", async () => {
    const [entry] = (await readXml(wxrItem(1, { status: "draft", content: "[paywall]" }))).entries
    expect([entry.isPublic, entry.held]).toEqual([false, undefined])
  })

  it("keeps from visitors a hidden post's file that no text links to", async () => {
    const file = (id, post_parent) =>
      wxrItem(id, { post_type: "attachment", post_parent, attachment_url: `https://old.example/${id}.pdf` })
    const { media } = await readXml(file(8, 1), file(9, 2), wxrItem(1, { status: "private" }), wxrItem(2))
    expect(media.map(({ key, shared }) => [key, shared])).toEqual([
      ["old.example/8.pdf", false],
      ["old.example/9.pdf", undefined],
    ])
  })

  it("reports a time at which a post was to expire", async () => {
    const { entries, leftOut } = await readXml(
      wxrItem(1, {}, wxrMeta({ "_expiration-date": Date.UTC(2099, 0) / 1000 })),
    )
    expect([entries[0].isPublic, leftOut]).toEqual([true, [expect.stringMatching(/expire.*2099-01-01/)]])
  })
})

describe("Ghost", () => {
  const one = async (values, tables = {}) => {
    const post = { id: "a", slug: "a", title: "A", html: "<p>Text.</p>", status: "published", ...values }
    return (await read(bytesOf(JSON.stringify({ data: { posts: [post], ...tables } })))).entries[0]
  }
  const gated = (rule) => `<!--kg-gated-block:begin ${rule} --><p>Medlar.</p><!--kg-gated-block:end-->`
  const lexical = (card) => JSON.stringify({ root: { children: [{ type: "html", html: "<p>Medlar.</p>", ...card }] } })
  const mobiledoc = JSON.stringify({ cards: [["email", { html: "<p>Medlar.</p>" }]] })
  const plain = { html: null, plaintext: "Text. Medlar." }

  it.each([
    { visibility: "tiers" },
    { html: gated('nonMember:false memberSegment:"status:free"') },
    { html: gated("somethingNew:1") },
    { html: '<div data-gh-segment="status:-free">Medlar.</div>' },
    { ...plain, lexical: lexical({ visibility: { web: { nonMember: false, memberSegment: "status:-free" } } }) },
    { html: "<p>Medlar.</p>", lexical: lexical({ visibility: { showOnWeb: false, showOnEmail: true } }) },
    { ...plain, mobiledoc },
    { html: "<p>Free.</p><!--members-only--><p>Medlar.</p>" },
    { html: '<p class="a">Medlar.</p>', codeinjection_foot: "<style>.a{display:none}</style>" },
  ])("holds %j", async (values) =>
    expect(await one(values)).toMatchObject({ isPublic: false, held: expect.any(String) }),
  )

  it.each([
    { html: gated('nonMember:true memberSegment:""') },
    { lexical: lexical({ type: "email" }) },
    { mobiledoc },
    { html: '<div class="kg-signup-card" data-lexical-signup-form style="display: none;"><h2>Join</h2></div>' },
  ])("publishes %j", async (values) => expect((await one(values)).isPublic).toBe(true))

  it("holds what the site's injected styles hid", async () => {
    const settings = [{ key: "codeinjection_head", value: "<style>.a, .gh-head p { display: none }</style>" }]
    expect((await one({ html: '<p class="a">Medlar.</p>' }, { settings })).isPublic).toBe(false)
    expect((await one({ html: '<p class="b">Text.</p>' }, { settings })).isPublic).toBe(true)
  })

  it("makes a draft of a post for email only, whatever its status", async () => {
    for (const status of ["scheduled", "published"]) {
      const entry = await one({ status }, { posts_meta: [{ post_id: "a", email_only: 1 }] })
      expect([entry.isPublic, entry.held]).toEqual([false, undefined])
    }
  })

  it("goes by the site's default visibility, and leaves out an internal tag of any name", async () => {
    const entry = await one(
      {},
      {
        settings: [{ key: "default_content_visibility", value: "paid" }],
        tags: [{ id: 1, name: "Sponsor", visibility: "internal" }],
        posts_tags: [{ post_id: "a", tag_id: 1 }],
      },
    )
    expect(entry).toMatchObject({ held: 'Its visibility was "paid".', terms: [] })
  })
})
