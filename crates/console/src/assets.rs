//! The style sheet, the script and the icon.

use std::sync::LazyLock;

use crate::digest::digest;

pub struct Asset {
    pub path: &'static str,
    pub content_type: &'static str,
    pub content: &'static str,
}

pub const ASSETS: [Asset; 3] = [
    Asset {
        path: "/console/console.css",
        content_type: "text/css; charset=utf-8",
        content: include_str!("../assets/console.css"),
    },
    Asset {
        path: "/console/console.js",
        content_type: "text/javascript; charset=utf-8",
        content: include_str!("../assets/console.js"),
    },
    Asset {
        path: "/console/icon.svg",
        content_type: "image/svg+xml",
        content: include_str!("../assets/icon.svg"),
    },
];

/// Pages add it to each asset's URL, so that a browser's cache never serves an old one.
pub static ASSETS_DIGEST: LazyLock<String> =
    LazyLock::new(|| digest(&ASSETS.map(|asset| asset.content).concat()));
