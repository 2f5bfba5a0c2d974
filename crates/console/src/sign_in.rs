//! Without a session, every address shows this form, and leads to its own page afterwards.

use std::net::IpAddr;

use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use jishi_kernel::Result;
use jishi_server::Server;

use super::browser::Browser;
use super::form::{Form, Refusal, Submission, password, text};
use super::language::t;
use super::page;
use super::visit::status_of;
use super::widgets::{muted, tag};

const ID: &str = "sign-in";

pub async fn respond(
    app: &Server,
    browser: &Browser,
    address: Option<IpAddr>,
    request: Request,
) -> Result<Response> {
    let form = Form::new(ID, t("Sign in", "登录"))
        .with([text("username").completing("username").focused(), password("password")]);
    let show = |refusal: Option<&Refusal>| {
        let advice = muted(t("The first account, or a lost password: ", "首个账号或忘记密码："))
            + tag("code", "", "jishi operators");
        page::for_guest(browser, form.render(browser, refusal) + tag("p", "", advice))
    };
    if request.method().is_safe() {
        return Ok(show(None));
    }
    let submission = Submission::read(request, app, None).await?;
    let typed = submission.typed.clone();
    if typed.get("_form") != ID {
        let advice = t(
            "The session had ended, so nothing was done. Sign in again.",
            "登录已过期，操作未执行，请重新登录。",
        );
        let page =
            page::for_guest(browser, super::widgets::notice("warn", advice) + form.render(browser, None));
        return Ok((axum::http::StatusCode::UNAUTHORIZED, page).into_response());
    }
    let attempt = async {
        browser.require_own_form(&typed)?;
        app.operators.sign_in(address, form.read(submission)?.all()?).await
    };
    match attempt.await {
        Ok(session) => {
            browser.set_session(session.access_token);
            Ok(browser.reload())
        }
        Err(error) => {
            Ok((status_of(&error), show(Some(&Refusal { form: ID.into(), typed, error }))).into_response())
        }
    }
}
