//! Answers a request for a page. A form is posted to its own page, which is built to find the form's action.

use std::sync::Arc;

use axum::extract::Request;
use axum::response::{IntoResponse, Redirect, Response};
use jishi_kernel::{Actor, Error, Result};
use jishi_platform::idempotency::{EarlierResult, Idempotency, KeyedRequest};
use jishi_platform::request;
use jishi_server::{Server, routing};

use crate::browser::Browser;
use crate::context::Context;
use crate::digest::nonce;
use crate::error_text::{error_text, http_status};
use crate::form::{Refusal, SEARCH_FORM_ID, Submission};
use crate::form_data::FormData;
use crate::language::{LOCALE, Locale, t};
use crate::outcome::{Outcome, Report, did};
use crate::page::{Page, PageBuilder};
use crate::route::Route;
use crate::site::ROUTES;
use crate::traffic::Traffic;
use crate::urls::ROOT;
use crate::widgets::{Html, Tone, UPLOAD_URLS, notice};
use crate::{layout, sign_in};

pub async fn handle(
    server: Arc<Server>,
    traffic: Arc<Traffic>,
    route: &'static Route,
    build: PageBuilder,
    request: Request,
) -> Response {
    let (parts, body) = request.into_parts();
    let browser = Arc::new(Browser::of(&parts));
    let address = request::client_address();
    let path_parameter = routing::path_parameter(&parts, 0).unwrap_or_default().into_owned();
    let request = Request::from_parts(parts, body);
    let locale = Locale { language: browser.language, zone: server.time_zone().clone() };
    let upload_urls = server.media.urls.clone();
    let respond = async {
        let caller = match server.operators.identify(&browser.session()).await {
            Ok(Some(caller)) => caller,
            Ok(None) | Err(Error::Unauthenticated(_)) => {
                return sign_in::respond(&server, &browser, address, request).await;
            }
            Err(error) => return Err(error),
        };
        request::set_authenticated(&caller);
        let operator = server.operators.read(&caller, caller.operator()?.id).await?;
        let context = Context {
            server,
            traffic,
            browser: browser.clone(),
            actor: Actor { caller, address },
            operator,
            route,
            all_routes: ROUTES,
            path_parameter,
            sent_form_id: None,
            idempotency: Idempotency::NONE,
            refusal: None,
        };
        let mut handler = Handler { context, build };
        let response = handler.respond(request).await;
        Ok(response.unwrap_or_else(|error| handler.error_page(&error)))
    };
    let guest_error_page = |error| {
        let page = layout::guest_page(&browser, notice(Tone::Bad, error_text(&error)));
        (http_status(&error), page).into_response()
    };
    let respond = UPLOAD_URLS.scope(upload_urls, respond);
    let response = LOCALE.scope(locale, async { respond.await.unwrap_or_else(guest_error_page) }).await;
    browser.add_headers(response)
}

/// Handles the request of an operator who has signed in.
struct Handler {
    context: Context,
    build: PageBuilder,
}

impl Handler {
    async fn respond(&mut self, request: Request) -> Result<Response> {
        self.context.route.access.check(self.context.caller())?;
        if request.method().is_safe() { self.get().await } else { self.post(request).await }
    }

    async fn get(&mut self) -> Result<Response> {
        match self.render(None).await {
            Err(error @ Error::Invalid(_)) => {
                let data = self.context.browser.query.clone();
                self.render_refusal(Refusal { form_id: SEARCH_FORM_ID.into(), data, error }).await
            }
            response => response,
        }
    }

    async fn post(&mut self, request: Request) -> Result<Response> {
        let browser = self.context.browser.clone();
        let submission = Submission::read(request, &self.context.server, Some(self.context.caller())).await?;
        let data = submission.data.clone();
        let form_id = data.get("_form").to_owned();
        // The person has signed in meanwhile, in another tab.
        if form_id == sign_in::FORM_ID {
            return Ok(browser.reload());
        }
        if let Err(error) = browser.check_csrf(data.get("_token")) {
            // Nothing that was sent is shown back. If the person did type it, their browser has the draft.
            return self.render_refusal(Refusal::of_no_form(error)).await;
        }
        if form_id == "sign-out" {
            self.context.operators.sign_out(self.context.caller()).await?;
            browser.set_session(nonce());
            return Ok(Redirect::to(ROOT).into_response());
        }
        self.context.idempotency = self.idempotency(&data, "creation")?;
        self.context.sent_form_id = Some(form_id.clone());
        let outcome = self.submit_once(submission).await;
        self.context.sent_form_id = None;
        match outcome {
            Ok(Outcome::Show(result)) => self.render(Some(result)).await,
            Ok(Outcome::Redirect(url)) => Ok(self.redirect(&Report::default(), Some(url))),
            Ok(Outcome::Reported { report, url }) => Ok(self.redirect(&report, url)),
            Err(error) => self.render_refusal(Refusal { form_id, data, error }).await,
        }
    }

    /// Without a `url`, to the same page.
    fn redirect(&self, report: &Report, url: Option<String>) -> Response {
        let browser = &self.context.browser;
        browser.keep_report(report);
        url.map_or_else(|| browser.reload(), |url| Redirect::to(&url).into_response())
    }

    /// A form that is sent twice does its work once.
    async fn submit_once(&self, submission: Submission) -> Result<Outcome> {
        // A creation commits its idempotency key with what it creates. An edit cannot repeat, because of its version.
        // Its key is recorded here, so that the second copy gets a success rather than a conflict.
        let edit_key = self.idempotency(&submission.data, "edit")?;
        let submit = async {
            let outcome = (self.build)(&self.context).await?.submit(submission).await?;
            if let Outcome::Reported { report: Report { has_changed: true, .. }, url: None } = outcome {
                let mut transaction = self.context.platform.db.begin().await?;
                edit_key.record(&mut transaction, 0).await?;
                transaction.commit().await?;
            }
            Ok(outcome)
        };
        let repeat = t(
            "This form had been sent already. Its work was done once.",
            "此表单已提交过，操作已完成，没有重复执行。",
        );
        edit_key.once(submit, |_: EarlierResult| async { Ok(did(repeat)) }).await
    }

    fn idempotency(&self, data: &FormData, purpose: &str) -> Result<Idempotency> {
        let context = &self.context;
        let request = KeyedRequest {
            caller: context.caller(),
            token: &context.browser.session(),
            route: &format!("{} {purpose}", context.browser.uri.path()),
            key: data.get("_nonce"),
            content: &data.encode_user_input().into_bytes(),
        };
        if request.key.is_empty() {
            Ok(Idempotency::NONE)
        } else {
            Idempotency::new(&context.platform, request)
        }
    }

    /// `result` is shown on top of the page.
    async fn render(&self, result: Option<Html>) -> Result<Response> {
        Ok((self.build)(&self.context).await?.render(result))
    }

    async fn render_refusal(&mut self, refusal: Refusal) -> Result<Response> {
        let status = http_status(&refusal.error);
        self.context.refusal = Some(refusal);
        Ok((status, self.render(None).await?).into_response())
    }

    fn error_page(&mut self, error: &Error) -> Response {
        self.context.refusal = None;
        (http_status(error), Page::of_error(&self.context, error).render(None)).into_response()
    }
}
