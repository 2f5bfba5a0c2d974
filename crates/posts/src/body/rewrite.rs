//! Rewrites the HTML of editors and pasted documents as what the writer saw, in the markup that a body may keep.
//! This decides meaning only. Safety is the job of the sanitiser, which reads the result.

use std::collections::HashSet;
use std::sync::LazyLock;
use std::time::Instant;

use html5ever::serialize::{HtmlSerializer, Serializer};
use html5ever::{LocalName, QualName, ns};
use jishi_kernel::input::Invalid;
use jishi_kernel::text;
use scraper::{ElementRef, Html, Node};

use super::appearance::{self, Appearance};
use super::css::{self, Declarations, StyleSheet};
use super::limits::{MAX_BYTES, MAX_PARSE_TIME, too_complex, too_long};
use super::sanitiser::SANITISER;
use super::{embeds, hiding};
use crate::errors;

static KEPT_TAGS: LazyLock<HashSet<&str>> = LazyLock::new(|| SANITISER.clone_tags());
/// A browser draws nothing of these. Word pastes its settings in `xml`.
const INVISIBLE_TAGS: [&str; 15] = [
    "annotation",
    "annotation-xml",
    "canvas",
    "datalist",
    "defs",
    "desc",
    "metadata",
    "noembed",
    "noframes",
    "noscript",
    "script",
    "style",
    "template",
    "title",
    "xml",
];
/// The sanitiser does not keep these, and without them their paragraphs would run together.
const OTHER_BLOCKS: [&str; 8] =
    ["address", "dialog", "fieldset", "foreignObject", "form", "legend", "main", "menu"];
/// The tags that `vertical-align` raises or lowers as text.
const INLINE_TAGS: [&str; 11] = ["a", "b", "code", "em", "font", "i", "s", "small", "span", "strong", "u"];
/// The result still holds some attributes that the sanitiser drops.
const MAX_RESULT_BYTES: usize = 2 * MAX_BYTES;

type Attributes<'a> = Vec<(&'a str, &'a str)>;

pub fn as_seen(page: &Html) -> Result<String, Invalid> {
    let mut rewriter = Rewriter {
        sheet: StyleSheet::of(page),
        started: Instant::now(),
        output: HtmlSerializer::new(Vec::new(), Default::default()),
        pictures: 0,
        office_pictures: 0,
    };
    rewriter.content(page.root_element(), Appearance::PAGE)?;
    if rewriter.office_pictures > rewriter.pictures {
        return Err(errors::pasted_image());
    }
    Ok(String::from_utf8_lossy(&rewriter.output.writer).into_owned())
}

struct Rewriter<'a> {
    sheet: StyleSheet<'a>,
    started: Instant,
    output: HtmlSerializer<Vec<u8>>,
    pictures: usize,
    /// Word writes each picture in its own markup, and usually as an `img` too.
    office_pictures: usize,
}

impl<'a> Rewriter<'a> {
    /// The parser has bounded the depth.
    fn content(&mut self, parent: ElementRef<'a>, appearance: Appearance<'a>) -> Result<(), Invalid> {
        for node in parent.children() {
            match (node.value(), ElementRef::wrap(node)) {
                (_, Some(element)) => self.element(element, appearance)?,
                (Node::Text(words), _) => self.text(words, appearance)?,
                (Node::Comment(comment), _) if comment.contains("<v:imagedata") => self.office_pictures += 1,
                _ => {}
            }
        }
        Ok(())
    }

    fn element(&mut self, node: ElementRef<'a>, inherited: Appearance<'a>) -> Result<(), Invalid> {
        // Each element may be selected by many rules.
        if self.started.elapsed() > MAX_PARSE_TIME {
            return Err(too_complex());
        }
        let element = node.value();
        let declarations = appearance::declarations(element, &self.sheet);
        if INVISIBLE_TAGS.contains(&element.name()) || hiding::hides_all(&declarations) {
            return Ok(());
        }
        let (appearance, style) = inherited.of_child(element, &declarations);
        // These three were read into the style. Editors keep their own notes in `data-…`.
        let is_kept = |name: &str| {
            !matches!(name, "style" | "class" | "color")
                && (matches!(name, "data-list" | "data-checked") || !name.starts_with("data-"))
        };
        let mut attributes = Attributes::from_iter(element.attrs().filter(|(name, _)| is_kept(name)));
        attributes.sort_by_key(|(name, _)| *name != "href");
        if !style.is_empty() {
            attributes.push(("style", &style));
        }
        if self.replace_embed(node, &declarations, &attributes, appearance)? {
            return Ok(());
        }
        let tag = match element.name() {
            "div" if css::classes(element).any(|class| class == "ql-code-block-container") => Some("pre"),
            tag if KEPT_TAGS.contains(tag) => Some(tag),
            tag if OTHER_BLOCKS.contains(&tag) => Some("div"),
            _ => (!style.is_empty()).then_some("span"),
        };
        if needs_line_break(node, &declarations) {
            self.open("br", &[])?;
            self.close("br")?;
        }
        let script = script_tag(element.name(), &declarations);
        tag.map(|tag| self.open(tag, &attributes)).transpose()?;
        script.map(|script| self.open(script, &[])).transpose()?;
        if appearance.is_visible {
            self.background_picture(node, &declarations)?;
        }
        self.content(node, appearance)?;
        script.map(|script| self.close(script)).transpose()?;
        tag.map_or(Ok(()), |tag| self.close(tag))
    }

    /// Writes what stands for a picture, a player or a control. Returns false for any other element.
    fn replace_embed(
        &mut self,
        node: ElementRef<'a>,
        declarations: &Declarations,
        attributes: &Attributes,
        appearance: Appearance,
    ) -> Result<bool, Invalid> {
        let element = node.value();
        let attribute = |name| element.attr(name).unwrap_or_default();
        match element.name() {
            "img" | "image" | "video" | "audio" | "iframe" | "embed" | "object" if !appearance.is_visible => {
            }
            _ if !appearance.is_visible => return Ok(false),
            "img" | "image" => match embeds::picture_address(element)? {
                Some(address) => self.picture(address, attributes)?,
                None => self.text(attribute("alt"), appearance)?,
            },
            "v:imagedata" => {
                self.office_pictures += 1;
                return Ok(false);
            }
            "video" | "audio" | "iframe" | "embed" | "object" => match embeds::player_address(node)? {
                Some(address) => {
                    self.open("a", &[("href", address)])?;
                    self.text(address, Appearance::PAGE)?;
                    self.close("a")?;
                }
                // An object shows its content if it has nothing else.
                None => return Ok(element.name() != "object"),
            },
            "svg" if embeds::is_formula(node, declarations) => {
                self.text(embeds::formula_source(node)?, Appearance::PAGE)?;
            }
            "svg" if embeds::is_drawing(node, declarations, appearance.is_in_small_box) => {
                return Err(errors::unsupported_embed());
            }
            "mp-common-profile" | "mpprofile" => self.text(attribute("data-nickname"), appearance)?,
            tag if embeds::is_wechat_widget(tag) => return Err(errors::unsupported_embed()),
            "input" => {
                let seen = match attribute("type") {
                    "checkbox" | "radio" if element.attr("checked").is_some() => "☑ ",
                    "checkbox" | "radio" => "☐ ",
                    "hidden" | "password" => "",
                    _ => attribute("value"),
                };
                self.text(seen, appearance)?;
            }
            // Quill and wangEditor draw a formula with a script or a style sheet that readers lack.
            _ if attribute("data-w-e-type") == "formula"
                || css::classes(element).any(|class| class == "ql-formula") =>
            {
                self.text(attribute("data-value"), appearance)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The background of an empty box is a picture. Behind content it is decoration, and is dropped.
    fn background_picture(&mut self, node: ElementRef, declarations: &Declarations) -> Result<(), Invalid> {
        let Some(address) = declarations.get("background-image").and_then(css::url_in) else { return Ok(()) };
        let has_text = node.text().any(|words| words.chars().any(text::is_visible));
        if has_text || node.descendent_elements().any(|element| element.value().name() == "img") {
            return Ok(());
        }
        embeds::background_address(&address)?.map_or(Ok(()), |address| self.picture(address, &[]))
    }

    fn picture(&mut self, address: &str, attributes: &[(&str, &str)]) -> Result<(), Invalid> {
        let mut all = vec![("src", address)];
        all.extend(attributes.iter().filter(|(name, _)| !matches!(*name, "src" | "referrerpolicy")));
        if embeds::refuses_referrers(address) {
            all.push(("referrerpolicy", "no-referrer"));
        }
        self.pictures += 1;
        self.open("img", &all)?;
        self.close("img")
    }

    fn text(&mut self, words: &str, appearance: Appearance) -> Result<(), Invalid> {
        // The space between two words may lie in a box that hides text.
        if !appearance.shows_text() && !words.trim_ascii().is_empty() {
            return Ok(());
        }
        let words = text::without_controls(&appearance.font.read(words));
        let written = self.output.write_text(&words);
        self.check(written)
    }

    fn open(&mut self, tag: &str, attributes: &[(&str, &str)]) -> Result<(), Invalid> {
        let attributes = Vec::from_iter(attributes.iter().map(|(name, value)| {
            (QualName::new(None, ns!(), LocalName::from(*name)), text::without_controls(value))
        }));
        let attributes = attributes.iter().map(|(name, value)| (name, value.as_str()));
        let written = self.output.start_elem(html_name(tag), attributes);
        self.check(written)
    }

    fn close(&mut self, tag: &str) -> Result<(), Invalid> {
        let written = self.output.end_elem(html_name(tag));
        self.check(written)
    }

    /// A style sheet can make the result far longer than the source.
    fn check(&self, written: std::io::Result<()>) -> Result<(), Invalid> {
        match written.is_ok() && self.output.writer.len() <= MAX_RESULT_BYTES {
            true => Ok(()),
            false => Err(too_long()),
        }
    }
}

fn script_tag(tag: &str, style: &Declarations) -> Option<&'static str> {
    let scripts = [("super", "sup"), ("sub", "sub")];
    let (_, script) = scripts.into_iter().find(|(alignment, _)| style.is("vertical-align", alignment))?;
    INLINE_TAGS.contains(&tag).then_some(script)
}

/// WeChat writes each line of code as a `code`, which only its style sheet puts on a line of its own.
fn needs_line_break(node: ElementRef, style: &Declarations) -> bool {
    let is_tag = |node: &Node, tag| node.as_element().is_some_and(|element| element.name() == tag);
    let is_line = node.value().name() == "code"
        && (style.is("display", "block")
            || node.parent().is_some_and(|parent| is_tag(parent.value(), "pre")));
    let previous_line = node.prev_sibling().filter(|previous| is_line && is_tag(previous.value(), "code"));
    previous_line.and_then(|line| line.descendants().last()).is_some_and(|end| {
        !is_tag(end.value(), "br") && !end.value().as_text().is_some_and(|text| text.ends_with('\n'))
    })
}

fn html_name(tag: &str) -> QualName {
    QualName::new(None, ns!(html), LocalName::from(tag))
}
