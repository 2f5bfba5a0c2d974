//! Pictures, videos and other things in a body that are not text. Each is kept, or the body is refused.

use jishi_kernel::input::Invalid;
use scraper::ElementRef;
use scraper::node::Element;
use url::{ParseError, Url};

use super::css::{Declarations, pixels};

/// Where pages that load their pictures late keep the address, while `src` is a placeholder or missing.
const LAZY_SOURCES: [&str; 4] = ["data-src", "data-original", "data-actualsrc", "data-lazy-src"];
const SHAPES: [&str; 7] = ["path", "rect", "circle", "ellipse", "line", "polyline", "polygon"];
/// A drawing up to this size is an ornament, such as the arrow before a heading.
const MAX_ORNAMENT_PIXELS: f32 = 48.0;
/// It answers with a notice in place of the picture if another site is the referrer.
const WECHAT_PICTURE_HOST: &str = "mmbiz.qpic.cn";

#[derive(PartialEq)]
enum Reach {
    /// Readers can fetch it.
    Web,
    /// Only the writer's device has it.
    Local,
    /// It names no file.
    Nowhere,
}

fn reach(address: &str) -> Reach {
    let address = address.trim();
    match Url::parse(address) {
        // WeChat's developer tools name a chosen file `http://tmp/…`.
        Ok(url) if matches!(url.scheme(), "http" | "https") && url.host_str() != Some("tmp") => Reach::Web,
        Ok(url) if matches!(url.scheme(), "javascript" | "vbscript" | "about") => Reach::Nowhere,
        Ok(url) if url.scheme() == "data" && url.path().starts_with("text/") => Reach::Nowhere,
        Err(_) if address.is_empty() => Reach::Nowhere,
        // Quill writes `//:0` in place of a `file:` address.
        Err(ParseError::RelativeUrlWithoutBase) if address != "//:0" && !address.starts_with('\\') => {
            Reach::Web
        }
        _ => Reach::Local,
    }
}

/// The first of `addresses` that readers can fetch. If there is only a local one, that is the `refusal`.
fn choose<'a>(
    addresses: impl IntoIterator<Item = &'a str>,
    refusal: fn() -> Invalid,
) -> Result<Option<&'a str>, Invalid> {
    let mut has_local = false;
    for address in addresses {
        match reach(address) {
            Reach::Web => return Ok(Some(address.trim())),
            Reach::Local => has_local = true,
            Reach::Nowhere => {}
        }
    }
    if has_local { Err(refusal()) } else { Ok(None) }
}

/// Also finds `xlink:href`.
fn attributes<'a>(element: &'a Element, names: &'a [&str]) -> impl Iterator<Item = &'a str> {
    names.iter().filter_map(|wanted| element.attrs().find(|(name, _)| name == wanted).map(|(_, value)| value))
}

/// Of an `img`, or of an SVG `image`.
pub fn picture_address(element: &Element) -> Result<Option<&str>, Invalid> {
    let first_of_set = element.attr("srcset").and_then(|set| set.split_ascii_whitespace().next());
    let addresses = attributes(element, &["src", "href"])
        .chain(attributes(element, &LAZY_SOURCES))
        .chain(first_of_set.map(|address| address.trim_end_matches(',')));
    choose(addresses, local_picture)
}

pub fn background_address(address: &str) -> Result<Option<&str>, Invalid> {
    choose([address], local_picture)
}

/// Of a video, a sound or a frame.
pub fn player_address(player: ElementRef<'_>) -> Result<Option<&str>, Invalid> {
    let sources = player.child_elements().filter(|child| child.value().name() == "source");
    let elements = [player].into_iter().chain(sources);
    choose(elements.flat_map(|element| attributes(element.value(), &["src", "data-src", "data"])), not_shown)
}

pub fn refuses_referrers(address: &str) -> bool {
    Url::parse(address).is_ok_and(|url| url.host_str() == Some(WECHAT_PICTURE_HOST))
}

/// WeChat's own players and cards, which have no address that works elsewhere.
pub fn is_wechat_widget(tag: &str) -> bool {
    tag.starts_with("mp-common-") || matches!(tag, "mpvoice" | "mpvideosnap" | "mp-miniprogram" | "qqmusic")
}

/// Whether an `svg` draws something that a reader would miss. Many only take up space, or hold text or a picture.
pub fn is_drawing(svg: ElementRef<'_>, style: &Declarations) -> bool {
    let is_small = |side| {
        let length = style.get(side).or(svg.value().attr(side));
        let length = length.and_then(|length| length.parse().ok().or(pixels(length)));
        length.is_some_and(|length| length <= MAX_ORNAMENT_PIXELS)
    };
    !is_small("width")
        && !is_small("height")
        && svg.descendent_elements().any(|part| SHAPES.contains(&part.value().name()))
}

pub fn local_picture() -> Invalid {
    Invalid::new(
        "pasted_image",
        "holds a picture that is not on the web, such as a file: or data: URL; upload it, and use the URL of the upload",
    )
}

pub fn not_shown() -> Invalid {
    Invalid::new(
        "unsupported_embed",
        "holds a video, sound, card or drawing that a post cannot show; remove it, or upload it as a picture or video",
    )
}
