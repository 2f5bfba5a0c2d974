//! Cookies, the CSRF token and the security headers.

use axum::http::header::{
    ACCEPT_LANGUAGE, CACHE_CONTROL, CONTENT_SECURITY_POLICY, COOKIE, ORIGIN, REFERRER_POLICY, SET_COOKIE,
    X_CONTENT_TYPE_OPTIONS,
};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use cookie::{Cookie, CookieJar, SameSite};
use jishi_kernel::{Language, Result};
use parking_lot::Mutex;

use crate::digest::{digest, nonce};
use crate::errors;
use crate::form_data::FormData;
use crate::urls::ROOT;

const SESSION_COOKIE: &str = "jishi_session";
const LANGUAGE_COOKIE: &str = "jishi_language";
const SUCCESS_COOKIE: &str = "jishi_done";
const SECURITY_POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; \
                      form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

/// What the browser sent with one request, and the cookies to send back.
pub struct Browser {
    pub uri: Uri,
    pub query: FormData,
    pub language: Language,
    jar: Mutex<CookieJar>,
    is_cross_site: bool,
    /// TLS ends at a proxy, so only the browser can tell.
    is_on_https: bool,
}

impl Browser {
    pub fn of(parts: &Parts) -> Self {
        let header =
            |name: &str| parts.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let mut jar = CookieJar::new();
        for line in parts.headers.get_all(COOKIE) {
            let line = String::from_utf8_lossy(line.as_bytes()).into_owned();
            Cookie::split_parse(line).flatten().for_each(|cookie| jar.add_original(cookie));
        }
        let query = FormData::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let chosen = Language::of_tag(query.get("lang"));
        let kept = jar.get(LANGUAGE_COOKIE).and_then(|cookie| Language::of_tag(cookie.value()));
        let preferred = jishi_server::language::preferred(header(ACCEPT_LANGUAGE.as_str()));
        let browser = Self {
            uri: parts.uri.clone(),
            query,
            language: chosen.or(kept).or(preferred).unwrap_or_default(),
            jar: jar.into(),
            is_cross_site: !matches!(header("sec-fetch-site"), "" | "same-origin" | "none"),
            is_on_https: header(ORIGIN.as_str()).starts_with("https:"),
        };
        if let Some(language) = chosen {
            let mut cookie = browser.cookie(LANGUAGE_COOKIE, language.tag().into());
            cookie.make_permanent();
            browser.jar.lock().add(cookie);
        }
        browser
    }

    fn cookie(&self, name: &'static str, value: String) -> Cookie<'static> {
        Cookie::build((name, value))
            .path(ROOT)
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.is_on_https)
            .build()
    }

    /// Before the sign-in it is a random value, so that the sign-in form has a CSRF token too.
    pub fn session(&self) -> String {
        let kept = self.jar.lock().get(SESSION_COOKIE).map(|cookie| cookie.value().to_owned());
        kept.unwrap_or_else(|| self.set_session(nonce()))
    }

    pub fn set_session(&self, session: String) -> String {
        self.jar.lock().add(self.cookie(SESSION_COOKIE, session.clone()));
        session
    }

    /// Only a page of this session can know it.
    pub fn csrf_token(&self) -> String {
        digest(&self.session())
    }

    pub fn check_csrf(&self, data: &FormData) -> Result<()> {
        // Digests are compared, so that the time taken reveals nothing about the token.
        if self.is_cross_site || digest(data.get("_token")) != digest(&self.csrf_token()) {
            return Err(errors::foreign_form());
        }
        Ok(())
    }

    /// This page, with `name` set in its query, or taken out of it if `value` is empty.
    pub fn url_with(&self, name: &str, value: &str) -> String {
        let mut query = self.query.clone();
        query.set("lang", "");
        query.set(name, value);
        query.url(self.uri.path())
    }

    pub fn reload(&self) -> Response {
        Redirect::to(&self.url_with("lang", "")).into_response()
    }

    /// Makes the next page show a notice of success.
    pub fn note_success(&self) {
        self.jar.lock().add(self.cookie(SUCCESS_COOKIE, "1".into()));
    }

    pub fn take_success(&self) -> bool {
        let mut jar = self.jar.lock();
        let was_noted = jar.get(SUCCESS_COOKIE).is_some();
        jar.remove(self.cookie(SUCCESS_COOKIE, String::new()));
        was_noted
    }

    pub fn add_headers(&self, mut response: Response) -> Response {
        let headers = response.headers_mut();
        for (name, value) in [
            (CONTENT_SECURITY_POLICY, SECURITY_POLICY),
            (X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (REFERRER_POLICY, "same-origin"),
            (CACHE_CONTROL, "no-store"),
        ] {
            headers.insert(name, HeaderValue::from_static(value));
        }
        for cookie in
            self.jar.lock().delta().filter_map(|cookie| HeaderValue::try_from(cookie.to_string()).ok())
        {
            headers.append(SET_COOKIE, cookie);
        }
        response
    }
}
