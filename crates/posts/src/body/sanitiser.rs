//! The markup that is safe to store.

use std::collections::HashSet;
use std::sync::LazyLock;

use ammonia::Builder;

/// The CSS properties that may stay. The rewriting before the sanitiser decides their values.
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

pub static SANITISER: LazyLock<Builder> = LazyLock::new(|| {
    let mut builder = Builder::default();
    builder
        // An image map would be a link without `rel`, and `bdo` shows a text backwards, past the word filter.
        .rm_tags(["map", "area", "bdo"])
        .add_tags(["tfoot", "section", "font"])
        .add_tag_attribute_values("img", "referrerpolicy", ["no-referrer"])
        // The Quill editor marks bullets and checkboxes with these attributes.
        .add_tag_attributes("li", ["data-list"])
        .add_tag_attributes("ul", ["data-checked"])
        .add_generic_attributes(["style"])
        .filter_style_properties(HashSet::from(STYLES))
        .url_schemes(HashSet::from(["http", "https", "mailto", "tel"]))
        .link_rel(Some("nofollow ugc noopener noreferrer"));
    builder
});
