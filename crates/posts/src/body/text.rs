//! The plain text and the uploads of a sanitised body.

use std::collections::{BTreeSet, HashSet};

use jishi_kernel::{MediaId, text};
use jishi_words::ADDRESS_MARK;
use scraper::node::Element;
use scraper::{Html, Node};

use super::css::Declarations;

pub const MAX_SUMMARY_CHARS: usize = 140;

const HEADINGS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];
const OTHER_BLOCKS: [&str; 22] = [
    "article",
    "aside",
    "blockquote",
    "caption",
    "center",
    "dd",
    "details",
    "div",
    "dt",
    "figcaption",
    "figure",
    "footer",
    "header",
    "hr",
    "li",
    "nav",
    "p",
    "pre",
    "section",
    "summary",
    "td",
    "th",
];

#[derive(Default)]
pub struct BodyText {
    /// Each paragraph, and whether it is a heading.
    paragraphs: Vec<(String, bool)>,
    /// Text that a reader may see outside the paragraphs: descriptions, tooltips and addresses.
    pub labels: Vec<String>,
    /// The labels for the word filter, with each address marked as one.
    pub(super) label_text: String,
    /// The uploads that it shows or seems to link to, each once.
    pub uploads: Vec<MediaId>,
    /// The uploads that it shows.
    pub images: BTreeSet<MediaId>,
}

fn is_one_of(node: &Node, names: &[&str]) -> bool {
    node.as_element().is_some_and(|element| names.contains(&element.name()))
}

fn is_block(node: &Node) -> bool {
    is_one_of(node, &OTHER_BLOCKS) || is_one_of(node, &HEADINGS)
}

/// Whether line breaks in its source show, if the element decides that itself.
fn keeps_lines(element: &Element) -> Option<bool> {
    let mut style = Declarations::default();
    style.add_text(element.attr("style").unwrap_or_default());
    style.keeps_lines().or((element.name() == "pre").then_some(true))
}

impl BodyText {
    pub fn of_stored(html: &str) -> Self {
        Self::of(&Html::parse_fragment(html))
    }

    pub(super) fn of(page: &Html) -> Self {
        let mut body = Self::default();
        // The block element of the paragraph that is being read.
        let mut open_block = None;
        let mut keeping_lines = HashSet::new();
        for node in page.tree.root().descendants() {
            let parent_keeps_lines = node.parent().is_some_and(|parent| keeping_lines.contains(&parent.id()));
            let words = match node.value() {
                Node::Text(words) if parent_keeps_lines => words.to_string(),
                Node::Text(words) => words.replace('\n', " "),
                Node::Element(element) => {
                    element.attrs().for_each(|(name, value)| body.add_attribute(name, value));
                    open_block = open_block.filter(|_| !is_block(node.value()));
                    if keeps_lines(element).unwrap_or(parent_keeps_lines) {
                        keeping_lines.insert(node.id());
                    }
                    if element.name() == "br" { "\n".to_owned() } else { continue }
                }
                _ => continue,
            };
            let block =
                node.ancestors().find(|ancestor| is_block(ancestor.value())).unwrap_or(page.tree.root());
            match body.paragraphs.last_mut().filter(|_| open_block == Some(block.id())) {
                Some((paragraph, _)) => paragraph.push_str(&words),
                None => body.paragraphs.push((words, is_one_of(block.value(), &HEADINGS))),
            }
            open_block = Some(block.id());
        }
        body.uploads.sort_unstable();
        body.uploads.dedup();
        body
    }

    fn add_attribute(&mut self, attribute: &str, value: &str) {
        if matches!(attribute, "src" | "href") {
            self.uploads.extend(jishi_media::id_in_url(value));
        }
        if attribute == "src" {
            self.images.extend(jishi_media::id_in_url(value));
        }
        if matches!(attribute, "alt" | "title" | "href") {
            self.labels.push(value.to_owned());
            let mark = if attribute == "href" { ADDRESS_MARK } else { "" };
            self.label_text.extend([mark, value, "。"]);
        }
    }

    pub fn paragraphs(&self) -> impl Iterator<Item = &str> {
        self.paragraphs.iter().map(|(paragraph, _)| paragraph.as_str())
    }

    /// Puts a full stop between paragraphs, so that no word runs from one into the next.
    pub fn text(&self) -> String {
        self.paragraphs.iter().flat_map(|(paragraph, _)| [paragraph, "。"]).collect()
    }

    /// The first paragraph with visible text. A heading is used only if there is nothing else.
    pub fn summary(&self) -> String {
        let visible = self.paragraphs.iter().filter(|(paragraph, _)| paragraph.chars().any(text::is_visible));
        let Some((first, _)) = visible.min_by_key(|(_, is_heading)| *is_heading) else {
            return String::new();
        };
        let mut line = Vec::from_iter(first.trim().split_ascii_whitespace()).join(" ");
        line.retain(|c| !text::is_control(c));
        text::truncate(&line, MAX_SUMMARY_CHARS).trim_end().to_owned()
    }
}
