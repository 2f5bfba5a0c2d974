//! The language in which a request is refused. `Accept-Language` is parsed only when there is a refusal.

use axum::http::HeaderValue;
use jishi_kernel::Language;

tokio::task_local! {
    static ACCEPT_LANGUAGE: Option<HeaderValue>;
}

/// Runs the `work` of a request that has this `Accept-Language`.
pub(crate) fn scope<F: Future>(header: Option<HeaderValue>, work: F) -> impl Future<Output = F::Output> {
    ACCEPT_LANGUAGE.scope(header, work)
}

/// The language of the request that the current task answers. It is English by default.
pub fn current() -> Language {
    let language = ACCEPT_LANGUAGE.try_with(|header| preferred(header.as_ref()?.to_str().ok()?));
    language.ok().flatten().unwrap_or_default()
}

/// The known language with the highest weight in a header such as `en;q=0.8, zh-CN`. The first wins a tie.
pub fn preferred(accept_language: &str) -> Option<Language> {
    let accepted = accept_language.split(',').filter_map(weighted).filter(|(_, weight)| *weight > 0.0);
    let best = accepted.reduce(|best, next| if next.1 > best.1 { next } else { best });
    best.map(|(language, _)| language)
}

fn weighted(range: &str) -> Option<(Language, f32)> {
    let (tag, parameter) = range.split_once(';').unwrap_or((range, "q=1"));
    let language = if tag.trim() == "*" { Language::default() } else { Language::of_tag(tag)? };
    let weight = parameter.trim().strip_prefix(['q', 'Q'])?.strip_prefix('=')?.parse().ok()?;
    Some((language, weight))
}
