//! Where clients fetch uploads.

use std::fmt::Display;

use jishi_kernel::{Id, MediaId};
use url::Url;

pub(crate) const ROUTE: &str = "/v1/media/";

/// The size in which an upload is fetched.
#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Original,
    Medium,
    Thumbnail,
}

/// What comes before `/v1`. By default nothing, which makes each URL a path.
#[derive(Clone, Debug, Default)]
pub struct Urls(String);

impl Urls {
    pub fn under(base: &Url) -> Self {
        Self(base.as_str().trim_end_matches('/').to_owned())
    }

    pub fn of_path(&self, path: impl Display) -> String {
        format!("{}{path}", self.0)
    }

    pub fn of(&self, id: MediaId, variant: Variant) -> String {
        let suffix = match variant {
            Variant::Original => "",
            Variant::Medium => "/medium",
            Variant::Thumbnail => "/thumbnail",
        };
        self.of_path(format_args!("{ROUTE}{id}{suffix}"))
    }

    /// The URL as Jishi gives it, if `url` names an upload.
    pub fn canonical(&self, url: &str) -> Option<String> {
        parse(url).map(|(id, variant)| self.of(id, variant))
    }
}

/// Ignores the host, since a client may have made the path absolute, or the setting may have changed since.
pub fn id_in_url(url: &str) -> Option<MediaId> {
    parse(url).map(|(id, _)| id)
}

fn parse(url: &str) -> Option<(MediaId, Variant)> {
    let (_, rest) = url.trim().split(['?', '#']).next()?.rsplit_once(ROUTE)?;
    let (id, variant) = match rest.split_once('/') {
        None => (rest, Variant::Original),
        Some((id, "medium")) => (id, Variant::Medium),
        Some((id, "thumbnail")) => (id, Variant::Thumbnail),
        Some(_) => return None,
    };
    Some((MediaId::parse(id)?, variant))
}
