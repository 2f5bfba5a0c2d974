//! A post's rich text: what may stay in it, and what it says.

mod appearance;
mod colour;
mod css;
mod embeds;
mod hiding;
mod parse;
#[cfg(test)]
mod paste_tests;
mod reading;
mod rewrite;
mod symbols;

use std::collections::HashSet;
use std::sync::LazyLock;
use std::time::Duration;

use ammonia::Builder;
use jishi_kernel::MediaId;
use jishi_kernel::input::{Invalid, at_most};
use jishi_platform::workers::Workers;
use jishi_words::Filter;

pub use self::reading::{BodyText, MAX_SUMMARY_CHARS};

const MAX_BYTES: usize = 1 << 20;
const MAX_INLINE_UPLOADS: usize = 50;

pub static WORKERS: Workers = Workers::new("posts", 4, Duration::from_secs(10));

/// The rewriting before the sanitiser decides which values these get.
const STYLES: [&str; 16] = [
    "background-color",
    "color",
    "display",
    "font-style",
    "font-weight",
    "height",
    "list-style-type",
    "margin-left",
    "margin-right",
    "max-width",
    "padding-left",
    "text-align",
    "text-decoration",
    "text-indent",
    "white-space",
    "width",
];

static SANITISER: LazyLock<Builder> = LazyLock::new(|| {
    let mut builder = Builder::default();
    builder
        // An image map would be a link without `rel`, and `bdo` shows a text backwards, past the word filter.
        .rm_tags(["map", "area", "bdo"])
        .add_tags(["tfoot", "section", "font"])
        .add_tag_attribute_values("img", "referrerpolicy", ["no-referrer"])
        // How the Quill editor tells bullets and checkboxes from numbers.
        .add_tag_attributes("li", ["data-list"])
        .add_tag_attributes("ul", ["data-checked"])
        .add_generic_attributes(["style"])
        .filter_style_properties(HashSet::from(STYLES))
        .url_schemes(HashSet::from(["http", "https", "mailto", "tel"]))
        .link_rel(Some("nofollow ugc noopener noreferrer"));
    builder
});

/// Safe to put in a page, and free of blocked words.
pub struct Body {
    pub html: String,
    pub summary: String,
    /// See [`BodyText`].
    pub uploads: Vec<MediaId>,
    pub images: Vec<MediaId>,
}

impl Body {
    pub fn clean(html: &str, words: &Filter) -> Result<Self, Invalid> {
        check_size(html)?;
        let html = rewrite::as_seen(&parse::within_limits(html)?)?;
        // The sanitiser parses without limits, and the rewritten markup may nest in another way.
        parse::within_limits(&html)?;
        let html = SANITISER.clean(&html).to_string();
        // So that whatever is stored can be sent back.
        check_size(&html)?;
        let reading = BodyText::of(&parse::within_limits(&html)?);
        words.check(&reading.text())?;
        words.check(&reading.label_text)?;
        let too_many =
            |_| Invalid::new("too_many", format!("must show at most {MAX_INLINE_UPLOADS} uploads"));
        Ok(Self {
            html,
            summary: reading.summary(),
            images: Vec::from_iter(reading.images),
            uploads: at_most(MAX_INLINE_UPLOADS)(reading.uploads).map_err(too_many)?,
        })
    }
}

fn check_size(html: &str) -> Result<(), Invalid> {
    (html.len() <= MAX_BYTES).then_some(()).ok_or_else(too_long)
}

fn too_long() -> Invalid {
    Invalid::new("too_long", format!("must be at most {MAX_BYTES} bytes in UTF-8, also once it is sanitised"))
}

#[cfg(test)]
mod tests {
    use jishi_words::Lists;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use scraper::Html;

    use super::*;

    fn clean(html: &str) -> Result<Body, &'static str> {
        let lists = Lists { blocked: vec!["代购".into(), "av".into()], allowed: vec![], reserved: vec![] };
        Body::clean(html, &lists.try_into().unwrap()).map_err(|invalid| invalid.code)
    }

    fn summary(html: &str) -> String {
        clean(html).unwrap().summary
    }

    #[test]
    fn the_summary_is_the_first_paragraph_that_says_something() {
        for (html, expected) in [
            ("<p> 好<b>吃</b> &amp;\n 便宜 </p><p>二</p>", "好吃 & 便宜"),
            ("<p><img src=/a.png></p><p>&nbsp;<br></p><p>\u{3000}\u{3000}一<br>行</p>", "一 行"),
            ("<h1>标题</h1><div>正文</div>", "正文"),
            ("<h1>标题</h1>", "标题"),
            ("开头<p>二</p>", "开头"),
            ("一<hr>二", "一"),
            ("<style>p{}</style><script>x</script><ul><li>一<li>二</ul>", "一"),
            ("<p>&lt;b&gt;</p>", "<b>"),
            ("<xml><w:View>Normal</w:View></xml><p>一\u{202E}二\u{7}</p>", "一二"),
            ("", ""),
        ] {
            assert_eq!(summary(html), expected, "{html}");
        }
    }

    #[test]
    fn the_summary_has_an_emoji_whole_or_not_at_all() {
        let (family, han) = ("👨\u{200D}👩\u{200D}👧", |count| "字".repeat(count));
        assert_eq!(summary(&format!("{}{family}多", han(139))), han(139));
        assert_eq!(summary(&format!("{}{family}多", han(135))), han(135) + family);
    }

    #[test]
    fn markup_hides_no_blocked_word() {
        for html in [
            "代<b></b>购",
            "&#20195;&#36141;",
            "代<script>x</script>购",
            "<img alt=代购>",
            "<a title=代購>x</a>",
            "<a href=/代购>x</a>",
            "<a href=/ title=av>x</a>",
            "找<br>代<br>购<br>吧",
            "<p>找代\n购吧</p>",
            "<pre><p style=white-space:normal>找代\n购吧</p></pre>",
        ] {
            assert_eq!(clean(html).err(), Some("blocked_word"), "{html}");
        }
    }

    #[test]
    fn paragraphs_do_not_run_into_a_blocked_word_and_a_pasted_image_is_not_lost_silently() {
        assert_eq!(clean("<p>年代</p><p>购物</p>").err(), None);
        assert_eq!(clean("<img src='data:image/png;base64,AAAA'>").err(), Some("pasted_image"));
    }

    #[test]
    fn lines_and_addresses_do_not_make_up_a_blocked_word() {
        for html in [
            "<p>很现代<br>购物方便</p>",
            "<pre><b>很现代\n购物方便</b></pre>",
            "<p style='white-space: pre-wrap'>很现代\n购物方便</p>",
            "<a href='https://b.cn/video/av170001'>看</a><a href='/av/1'>看</a>",
            "<video src='https://b.cn/av/1.mp4'></video>",
        ] {
            assert_eq!(clean(html).err(), None, "{html}");
        }
    }

    #[test]
    fn markup_that_would_cost_far_more_than_its_size_is_refused() {
        let link = format!("<p><a href=/{}>", "a".repeat(100_000));
        let escapes = ["&".repeat(50_000), format!("<p title={}>", "·".repeat(50_000))];
        let trees = ["<div>".repeat(200_000), link + &"<p>x".repeat(50_000), "<p>x".repeat(200_000)];
        for html in trees.into_iter().chain(escapes) {
            assert_eq!(clean(&html).err(), Some("too_complex"));
        }
        assert_eq!(clean(&format!("<p>{}", "&".repeat(64)).repeat(MAX_BYTES / 256)).err(), Some("too_long"));
    }

    const PIECES: [&str; 24] = [
        "<script>",
        "</script>",
        "<svg>",
        "<math>",
        "<style>",
        "<noscript>",
        "</noscript>",
        "<textarea>",
        "<table>",
        "<p",
        "<img src=/x",
        "<a href=",
        "<iframe",
        " onerror=alert(1)",
        " style=position:fixed",
        "javascript:alert(1)",
        "java&#9;script:alert(1)",
        "\"",
        "'",
        ">",
        "<!--",
        "-->",
        "</p>",
        "字",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::with_cases(1000) })]

        #[test]
        fn nothing_that_runs_survives(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..16)) {
            let body = clean(&pieces.concat());
            let page = Html::parse_fragment(&body.unwrap().html);
            for element in page.tree.root().descendants().filter_map(|node| node.value().as_element()) {
                prop_assert!(["html", "p", "img", "a", "table"].contains(&element.name()), "{element:?}");
                for (name, value) in element.attrs() {
                    let is_link = matches!(name, "href" | "src") && !value.replace('\t', "").starts_with("javascript:");
                    prop_assert!(is_link || name == "rel", "{element:?}");
                }
            }
        }
    }
}
