/** Every construct, in spellings other than the editor's own. */
export const sampler = `
Setext heading
==============

A paragraph that is __hard
wrapped__, with _emphasis_, a [reference][Ref], a [shortcut], a [collapsed][] one, an <https://auto.example/a_b>,  
a break, https://bare.example/a_b_ and &copy; &amp; \\*escapes\\* [not a link] \`\` a\`b \`\` and <kbd>keys</kbd>.[^note]
### Closed heading {#own} ###
*   wide item
*   second with [a link](/a "Title")

    and a second paragraph
    + nested
    + [x] done task
    + [ ] open task

1) one
1) again
lazy line
1)  third

1) fourth
1) fifth

> Quoted and
lazy, ~~struck~~
>
> > deeper
> \`\`\`
> code in a quote
> \`\`\`

| Left   |  Centre  |   Right |
|:-------|:--------:|--------:|
| a \\| b | **bold** |      12 |
| short  |
| third  | row      |      13 |
fourth | row

~~~ rust,ignore
fn main() {}
~~~

    indented code

***

![A picture](/media/a.png 'Its title')

<figure><img src="/media/b.png" alt="B"><figcaption>By <a href="/b">Bea</a> &amp; co</figcaption></figure>

<iframe src="https://player.vimeo.com/video/1"></iframe>

<div class="raw">
  <p>Raw HTML</p>
</div>

Inline ![icon](</i con.png>) and a note^[said inline].

[Ref]: https://ref.example  "Ref"
[shortcut]: /short
[collapsed]: /collapsed

[^note]: The note, which
    goes on.

    And on.

`
