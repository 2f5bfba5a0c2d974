//! The language in which a request is refused. `Accept-Language` is parsed only when there is a refusal.

use jishi_kernel::Language;
use jishi_platform::request;

/// The language of the request that the current task answers. It is English by default.
pub fn current() -> Language {
    request::accept_language().and_then(|header| preferred(header.to_str().ok()?)).unwrap_or_default()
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
