//! Pictures, videos and other things in a body that are not text. Each is kept, or the body is refused.

use jishi_kernel::input::Invalid;
use scraper::ElementRef;
use scraper::node::Element;
use url::{ParseError, Url};

use super::css::{self, Declarations, absolute_pixels, pixels};
use crate::errors;

/// Where pages that load their pictures lazily keep the address, while `src` is a placeholder or missing.
const LAZY_SOURCES: [&str; 5] = ["data-src", "data-original", "data-actualsrc", "data-lazy-src", "data-echo"];
const SHAPES: [&str; 7] = ["path", "rect", "circle", "ellipse", "line", "polyline", "polygon"];
/// A drawing up to this size is an icon, such as the arrow before a heading.
const MAX_ICON_PIXELS: f32 = 48.0;
/// This host answers with a notice in place of the picture if another site is the referrer.
const WECHAT_PICTURE_HOST: &str = "mmbiz.qpic.cn";

#[derive(PartialEq)]
enum AddressKind {
    /// Readers can fetch it.
    Web,
    /// Only the writer's device has it.
    Local,
    /// It names no file.
    NoFile,
}

fn kind_of(address: &str) -> AddressKind {
    let address = address.trim();
    match Url::parse(address) {
        // WeChat's developer tools name a chosen file `http://tmp/…`.
        Ok(url) if matches!(url.scheme(), "http" | "https") && url.host_str() != Some("tmp") => {
            AddressKind::Web
        }
        Ok(url) if matches!(url.scheme(), "javascript" | "vbscript" | "about") => AddressKind::NoFile,
        Ok(url) if url.scheme() == "data" && url.path().starts_with("text/") => AddressKind::NoFile,
        Err(_) if address.is_empty() || address.starts_with('#') => AddressKind::NoFile,
        // Quill writes `//:0` in place of a `file:` address. `images/1.png` lies beside the writer's document.
        Err(ParseError::RelativeUrlWithoutBase) if address != "//:0" && address.starts_with('/') => {
            AddressKind::Web
        }
        _ => AddressKind::Local,
    }
}

/// The first of `addresses` that readers can fetch. If there is only a local one, that is the `refusal`.
fn first_web_address<'a>(
    addresses: impl IntoIterator<Item = &'a str>,
    refusal: fn() -> Invalid,
) -> Result<Option<&'a str>, Invalid> {
    let mut has_local = false;
    for address in addresses {
        match kind_of(address) {
            AddressKind::Web => return Ok(Some(address.trim())),
            AddressKind::Local => has_local = true,
            AddressKind::NoFile => {}
        }
    }
    if has_local { Err(refusal()) } else { Ok(None) }
}

/// Also finds `xlink:href`.
fn attributes<'a>(element: &'a Element, names: &'a [&str]) -> impl Iterator<Item = &'a str> {
    names.iter().filter_map(|wanted| element.attrs().find(|(name, _)| name == wanted).map(|(_, value)| value))
}

/// The address of an `img`, or of an SVG `image`.
pub fn picture_address(element: &Element) -> Result<Option<&str>, Invalid> {
    let first_of_set =
        |name| Some(element.attr(name)?.split_ascii_whitespace().next()?.trim_end_matches(','));
    // An editor that has uploaded a pasted picture changes only its `src`.
    let upload = element.attr("src").filter(|address| jishi_media::id_in_url(address).is_some());
    let addresses = upload
        .into_iter()
        .chain(attributes(element, &LAZY_SOURCES))
        .chain(first_of_set("data-srcset"))
        .chain(attributes(element, &["src", "href"]))
        .chain(first_of_set("srcset"));
    first_web_address(addresses, errors::pasted_image)
}

pub fn is_lazy_picture(element: &Element) -> bool {
    element.name() == "img"
        && (attributes(element, &LAZY_SOURCES).next().is_some()
            || element.attr("data-srcset").is_some()
            || element.attr("loading") == Some("lazy")
            || css::classes(element).any(|class| class.contains("lazy")))
}

pub fn background_address(address: &str) -> Result<Option<&str>, Invalid> {
    first_web_address([address], errors::pasted_image)
}

/// The address of a video, a sound or a frame.
pub fn player_address(player: ElementRef<'_>) -> Result<Option<&str>, Invalid> {
    let sources = player.child_elements().filter(|child| child.value().name() == "source");
    let elements = [player].into_iter().chain(sources);
    first_web_address(
        elements.flat_map(|element| attributes(element.value(), &["src", "data-src", "data"])),
        errors::unsupported_embed,
    )
}

pub fn refuses_referrers(address: &str) -> bool {
    Url::parse(address).is_ok_and(|url| url.host_str() == Some(WECHAT_PICTURE_HOST))
}

/// WeChat's own players and cards, which have no address that works elsewhere.
pub fn is_wechat_widget(tag: &str) -> bool {
    tag.starts_with("mp-common-") || matches!(tag, "mpvoice" | "mpvideosnap" | "mp-miniprogram" | "qqmusic")
}

/// Whether a box is as small as an icon. `None` if that depends on its parent.
pub fn is_small(element: &Element, style: &Declarations) -> Option<bool> {
    let sides = ["width", "height"].map(|side| style.get(side).or(element.attr(side)).unwrap_or_default());
    // What is in a box of no size sticks out of it.
    let is_small = |length: f32| length <= MAX_ICON_PIXELS && (length > 0.0 || element.name() == "svg");
    if sides.iter().filter_map(|side| side.parse().ok().or(pixels(side))).any(is_small) {
        return Some(true);
    }
    let mut lengths = sides.iter().filter_map(|side| side.parse().ok().or(absolute_pixels(side)));
    lengths.any(|length| length > MAX_ICON_PIXELS).then_some(false)
}

/// Whether an `svg` draws something that a reader would miss. Many only take up space, or hold text or a picture.
pub fn is_drawing(svg: ElementRef<'_>, style: &Declarations, is_in_small_box: bool) -> bool {
    let view_box = svg.attr("viewBox").unwrap_or_default().split([' ', ',']);
    let view_box = Vec::from_iter(view_box.filter_map(|number| number.parse::<f32>().ok()));
    let has_small_view =
        matches!(view_box[..], [_, _, width, height] if width.max(height) <= MAX_ICON_PIXELS);
    !is_small(svg.value(), style).unwrap_or(is_in_small_box || has_small_view)
        && svg.descendent_elements().any(|part| SHAPES.contains(&part.value().name()))
}

/// Whether MathJax drew this `svg`. It measures in `ex`, and marks the parts.
pub fn is_formula(svg: ElementRef<'_>, style: &Declarations) -> bool {
    let is_in_ex = |side| style.get(side).or(svg.attr(side)).is_some_and(|length| length.ends_with("ex"));
    let parent = svg.parent().and_then(ElementRef::wrap);
    is_in_ex("width")
        || is_in_ex("height")
        || parent.is_some_and(|parent| parent.value().name() == "mjx-container")
        || svg.descendent_elements().any(|part| part.attr("data-mml-node").is_some())
}

/// Editors keep the source on the `svg`, on a box just around it, or as its title.
pub fn formula_source(svg: ElementRef<'_>) -> Result<&str, Invalid> {
    let boxes = [svg].into_iter().chain(svg.ancestors().take(2).filter_map(ElementRef::wrap));
    let notes = boxes.flat_map(|node| attributes(node.value(), &["data-formula", "aria-label"]));
    let titles = svg.child_elements().filter(|child| child.value().name() == "title");
    let mut sources = notes.chain(titles.flat_map(|title| title.text())).map(str::trim);
    sources.find(|source| !source.is_empty()).ok_or_else(errors::unsupported_embed)
}
