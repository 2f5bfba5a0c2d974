//! Parsing HTML that may be hostile. The standard's algorithm takes quadratic time on deep nesting, and copies
//! an unclosed element into each later paragraph. So the parser is fed in small pieces, and the limits are checked after each.

use std::time::Instant;

use html5ever::tendril::TendrilSink;
use html5ever::{QualName, local_name, ns};
use jishi_kernel::input::Invalid;
use scraper::{Html, HtmlTreeSink, Node};

use super::limits::{MAX_DEPTH, MAX_NODES, MAX_PARSE_TIME, too_complex};

const PIECE_BYTES: usize = 1024;
const MAX_ATTRIBUTE_BYTES: usize = 2 << 20;
/// html5ever's serialiser scans the rest of a text anew at each `&` and each character from U+0080 to U+00BF.
const MAX_RESCANNED_BYTES: usize = 2_000_000_000;

pub fn within_limits(mut rest: &str) -> Result<Html, Invalid> {
    let sink = HtmlTreeSink::new(Html::new_fragment());
    let context = QualName::new(None, ns!(html), local_name!("div"));
    let mut parser = html5ever::parse_fragment(sink, Default::default(), context, Vec::new(), false);
    let started = Instant::now();
    let mut checked_nodes = 0;
    let mut attribute_bytes = 0;
    while !rest.is_empty() {
        let piece;
        (piece, rest) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
        parser.process(piece.into());

        let page = parser.tokenizer.sink.sink.0.borrow();
        let count = page.tree.nodes().len();
        let mut is_too_deep = false;
        for node in page.tree.nodes().rev().take(count - checked_nodes) {
            // The fragment and its root are two levels of the parser's own.
            is_too_deep |= node.ancestors().nth(MAX_DEPTH + 2).is_some();
            let attributes = node.value().as_element().into_iter().flat_map(|element| element.attrs());
            attribute_bytes += attributes.map(|(name, value)| name.len() + value.len()).sum::<usize>();
        }
        checked_nodes = count;
        if is_too_deep
            || count > MAX_NODES
            || attribute_bytes > MAX_ATTRIBUTE_BYTES
            || started.elapsed() > MAX_PARSE_TIME
        {
            return Err(too_complex());
        }
    }
    let page = parser.finish();
    if rescanned_bytes(&page) > MAX_RESCANNED_BYTES { Err(too_complex()) } else { Ok(page) }
}

fn rescanned_bytes(page: &Html) -> usize {
    let elements = page.tree.values().filter_map(Node::as_element);
    let texts = page.tree.values().filter_map(Node::as_text).map(|text| &**text);
    let cost = |text: &str| text.bytes().filter(|byte| matches!(byte, b'&' | 0xC2)).count() * text.len();
    elements.flat_map(|element| element.attrs().map(|(_, value)| value)).chain(texts).map(cost).sum()
}
