//! A request for a page. A form is sent to its own page, which is built to find what the form does.

use std::ops::Deref;
use std::sync::Arc;

use axum::RequestPartsExt;
use axum::extract::{RawPathParams, Request};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use jishi_app::App;
use jishi_kernel::{Actor, Caller, Error, Id, Permission, Result};
use jishi_platform::idempotency::{Created, Idempotency, KeyedRequest};
use jishi_platform::request;
use jishi_server::Server;
use jishi_server::problem::status_and_code;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::browser::{Browser, nonce};
use super::form::{self, Refusal, Submission, Typed};
use super::language::{LOCALE, explain};
use super::page::{self, FILTER, Outcome, Page};
use super::sign_in;
use super::site::Entry;
use super::traffic::Traffic;
use super::widgets::{Html, notice};

const ROWS_IN_A_PAGE: &str = "50";

pub struct Visit {
    app: Arc<Server>,
    pub traffic: Arc<Traffic>,
    pub browser: Arc<Browser>,
    pub actor: Actor,
    pub operator: Value,
    pub entry: &'static Entry,
    /// The variable part of the path, if it has one.
    pub parameter: String,
    /// Set while the page is built only for that form's action.
    sent_form: Option<String>,
    /// The nonce of the form that was sent, for the use case that creates something.
    pub key: Idempotency,
    pub refusal: Option<Refusal>,
}

impl Deref for Visit {
    type Target = App;

    fn deref(&self) -> &App {
        &self.app
    }
}

impl Visit {
    pub fn caller(&self) -> &Caller {
        &self.actor.caller
    }

    pub fn may(&self, permission: Permission) -> bool {
        self.actor.caller.may(permission)
    }

    pub fn is_unseen(&self) -> bool {
        self.sent_form.is_some()
    }

    /// The row whose form, named `ACTION-ID`, was sent. Newer rows may have pushed it off the page.
    pub fn row_sent(&self, action: &str) -> Option<String> {
        Some(self.sent_form.as_ref()?.strip_prefix(action)?.strip_prefix('-')?.into())
    }

    pub fn id<T: Id>(&self) -> Result<T> {
        id_from(&self.parameter)
    }

    /// The query for the page of a list that the address asks for.
    pub fn paged<T: DeserializeOwned>(&self, mut filter: Value) -> Result<T> {
        filter["limit"] = ROWS_IN_A_PAGE.into();
        if let cursor @ [_, ..] = self.browser.query.get("cursor").as_bytes() {
            filter["cursor"] = String::from_utf8_lossy(cursor).into();
        }
        form::request(filter)
    }

    async fn respond(&mut self, request: Request) -> Result<Response> {
        self.entry.access.check(self.caller())?;
        if request.method().is_safe() {
            return match self.show(Html::default()).await {
                Err(error @ Error::Invalid(_)) => {
                    self.refuse(Refusal { form: FILTER.into(), typed: self.browser.query.clone(), error })
                        .await
                }
                shown => shown,
            };
        }
        let submission = Submission::read(request, &self.app, Some(self.caller())).await?;
        let typed = submission.typed.clone();
        self.browser.require_own_form(&typed)?;
        if typed.get("_form") == "sign-out" {
            self.operators.sign_out(self.caller()).await?;
            self.browser.set_session(nonce());
            return Ok(Redirect::to(super::ROOT).into_response());
        }
        self.sent_form = Some(typed.get("_form").into());
        self.key = self.key_of(&typed, "creation")?;
        let outcome = self.act(submission).await;
        self.sent_form = None;
        match outcome {
            Ok(Outcome::Show(result)) => self.show(result).await,
            Ok(Outcome::Found(url)) => Ok(Redirect::to(&url).into_response()),
            Ok(Outcome::Done(url)) => {
                self.browser.note_success();
                Ok(url.map_or_else(|| self.browser.reload(), |url| Redirect::to(&url).into_response()))
            }
            Err(error) => self.refuse(Refusal { form: typed.get("_form").into(), typed, error }).await,
        }
    }

    /// A form that is sent twice does its work once.
    async fn act(&self, submission: Submission) -> Result<Outcome> {
        // A creation commits its key with what it makes. An edit is kept from repeating by its version, and is noted
        // here so that its second copy is told of success rather than of a conflict.
        let edit = self.key_of(&submission.typed, "edit")?;
        let act = async {
            let outcome = (self.entry.build)(self).await?.act(submission).await?;
            if let Outcome::Done(None) = outcome {
                let mut transaction = self.platform.db.begin().await?;
                edit.record(&mut transaction, 0).await?;
                transaction.commit().await?;
            }
            Ok(outcome)
        };
        edit.once(act, |_: Created| async { Ok(Outcome::Done(None)) }).await
    }

    fn key_of(&self, typed: &Typed, purpose: &str) -> Result<Idempotency> {
        let request = KeyedRequest {
            caller: self.caller(),
            token: &self.browser.session(),
            route: &format!("{} {purpose}", self.browser.uri.path()),
            key: typed.get("_nonce"),
            content: &typed.entries().into_bytes(),
        };
        if request.key.is_empty() { Ok(Idempotency::NONE) } else { Idempotency::new(&self.platform, request) }
    }

    async fn show(&self, result: Html) -> Result<Response> {
        Ok((self.entry.build)(self).await?.respond(result))
    }

    async fn refuse(&mut self, refusal: Refusal) -> Result<Response> {
        let status = status_of(&refusal.error);
        self.refusal = Some(refusal);
        Ok((status, self.show(Html::default()).await?).into_response())
    }
}

pub fn id_from<T: Id>(text: &str) -> Result<T> {
    T::parse(text).ok_or(Error::NotFound("no such id".into()))
}

pub fn status_of(error: &Error) -> StatusCode {
    match error {
        Error::Conflict { code: "foreign_form", .. } => StatusCode::FORBIDDEN,
        _ => status_and_code(error).0,
    }
}

pub async fn answer(
    app: Arc<Server>,
    traffic: Arc<Traffic>,
    entry: &'static Entry,
    request: Request,
) -> Response {
    let (mut parts, body) = request.into_parts();
    let browser = Arc::new(Browser::of(&parts));
    let address = app.client_address(&parts);
    let parameters = parts.extract::<RawPathParams>().await.ok();
    let parameter = parameters.iter().flatten().map(|(_, value)| value).collect();
    let (request, locale) = (Request::from_parts(parts, body), (browser.language, app.time_zone().clone()));
    let respond = async {
        let caller = match app.operators.identify(&browser.session()).await {
            Ok(Some(caller)) => caller,
            Ok(None) | Err(Error::Unauthenticated(_)) => {
                return sign_in::respond(&app, &browser, address, request).await;
            }
            Err(error) => return Err(error),
        };
        request::set_authenticated(&caller);
        let operator = json!(app.operators.read(&caller, caller.operator()?.id).await?);
        let (actor, browser) = (Actor { caller, address }, browser.clone());
        let mut visit = Visit {
            app,
            traffic,
            browser,
            actor,
            operator,
            entry,
            parameter,
            sent_form: None,
            key: Idempotency::NONE,
            refusal: None,
        };
        let response = visit.respond(request).await;
        visit.refusal = None;
        Ok(response
            .unwrap_or_else(|error| (status_of(&error), Page::of_error(&visit, &error)).into_response()))
    };
    let failed = |error| {
        (status_of(&error), page::for_guest(&browser, notice("bad", explain(&error)))).into_response()
    };
    browser.seal(LOCALE.scope(locale, async { respond.await.unwrap_or_else(failed) }).await)
}
