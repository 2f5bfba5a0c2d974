//! A page: its blocks, and what each of its forms does.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use askama::Template;
use axum::response::{IntoResponse, Response};
use futures_util::future::BoxFuture;
use jishi_kernel::{Error, Result};
use parking_lot::Mutex;
use serde_json::Value;

use super::browser::{Browser, digest};
use super::form::{Form, Input, Submission};
use super::language::{explain, t, word};
use super::site::ENTRIES;
use super::visit::Visit;
use super::widgets::{Html, link, notice, string, tag};
use super::{ASSETS, ROOT};

/// The id of a page's search form.
pub const FILTER: &str = "filter";

static ASSETS_DIGEST: LazyLock<String> = LazyLock::new(|| digest(&ASSETS.map(|(.., text)| text).concat()));

pub enum Outcome {
    /// Leads to that address, or else to the same page.
    Done(Option<String>),
    Found(String),
    /// On top of the page, this once.
    Show(Html),
}

pub fn done<T>(_: T) -> Outcome {
    Outcome::Done(None)
}

/// Leads to the page of what was made.
pub fn made(list: &str, thing: Value) -> Outcome {
    Outcome::Done(Some(format!("{ROOT}/{list}/{}", string(&thing["id"]))))
}

type Action<'a> = Box<dyn FnOnce(Input) -> BoxFuture<'a, Result<Outcome>> + Send + 'a>;

pub struct Page<'a> {
    pub visit: &'a Visit,
    title: Option<String>,
    /// Beside the title.
    buttons: Html,
    blocks: Html,
    actions: Mutex<Vec<(Form, Action<'a>)>>,
    has_shown_refusal: AtomicBool,
    instead: Mutex<Option<Response>>,
}

impl<'a> Page<'a> {
    pub fn new(visit: &'a Visit) -> Self {
        let (title, buttons, blocks, actions, has_shown_refusal, instead) = Default::default();
        Self { visit, title, buttons, blocks, actions, has_shown_refusal, instead }
    }

    /// For a page below an item of the menu.
    pub fn titled(visit: &'a Visit, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..Self::new(visit) }
    }

    /// A file or a redirection.
    pub fn other(visit: &'a Visit, response: impl IntoResponse) -> Self {
        Self { instead: Some(response.into_response()).into(), ..Self::new(visit) }
    }

    pub fn of_error(visit: &'a Visit, error: &Error) -> Response {
        let mut page = Self::titled(visit, t("This cannot be shown", "无法显示"));
        page.add(
            notice("bad", explain(error)) + tag("p", "", link(ROOT, t("Back to the start", "返回首页"))),
        );
        page.respond(Html::default())
    }

    pub fn add(&mut self, block: impl Into<Html>) {
        // What follows a refused search does not fit it.
        if !self.has_refused_filter() {
            self.blocks += block.into();
        }
    }

    pub fn button(&mut self, button: Html) {
        self.buttons += button;
    }

    fn has_refused_filter(&self) -> bool {
        let is_filter = self.visit.refusal.as_ref().is_some_and(|refusal| refusal.form == FILTER);
        is_filter && self.has_shown_refusal.load(Ordering::Relaxed)
    }

    /// Adds a search form, and returns what the address asks of it.
    pub fn filter(&mut self, form: Form) -> Result<Value> {
        let (browser, refusal) =
            (&self.visit.browser, self.visit.refusal.as_ref().filter(|it| it.form == FILTER));
        self.add(form.render_search(browser, refusal));
        if refusal.is_some() {
            self.has_shown_refusal.store(true, Ordering::Relaxed);
            return Ok(Value::Object(Default::default()));
        }
        form.read(Submission { typed: browser.query.clone(), file: None })?.all()
    }

    /// Empty for a role that may not use it.
    pub fn form<F>(&self, form: Form, action: impl FnOnce(Input) -> F + Send + 'a) -> Html
    where
        F: Future<Output = Result<Outcome>> + Send + 'a,
    {
        self.offer(form, Box::new(|input| Box::pin(action(input))))
    }

    fn offer(&self, form: Form, action: Action<'a>) -> Html {
        let (visit, mut html) = (self.visit, Html::default());
        if !visit.is_unseen() && form.permission.is_none_or(|permission| visit.may(permission)) {
            let refusal = visit.refusal.as_ref().filter(|refusal| refusal.form == form.id);
            self.has_shown_refusal.fetch_or(refusal.is_some(), Ordering::Relaxed);
            html = form.render(&visit.browser, refusal);
        }
        self.actions.lock().push((form, action));
        html
    }

    pub async fn act(self, submission: Submission) -> Result<Outcome> {
        let found =
            self.actions.into_inner().into_iter().find(|(form, _)| form.id == submission.typed.get("_form"));
        let (form, action) =
            found.ok_or(Error::conflict("form_gone", "that has changed meanwhile, so nothing was done"))?;
        form.permission.map(|permission| self.visit.caller().require(permission)).transpose()?;
        if !form.works_in_maintenance {
            self.visit.maintenance.require_writable()?;
        }
        action(form.read(submission)?).await
    }

    pub fn respond(self, result: Html) -> Response {
        let (visit, mut notices) = (self.visit, Html::default());
        if let Some(response) = self.instead.into_inner() {
            return response;
        }
        if visit.maintenance.require_writable().is_err() {
            notices += notice(
                "warn",
                t("Maintenance is on: nothing can be changed.", "维护模式已开启：所有内容均为只读。"),
            );
        }
        if visit.browser.take_success() {
            notices += notice("good", t("Done.", "操作成功。"));
        }
        if let Some(refusal) = visit.refusal.as_ref().filter(|_| !self.has_shown_refusal.into_inner()) {
            notices += notice("bad", explain(&refusal.error));
        }
        let shown = Vec::from_iter(ENTRIES.iter().filter(|entry| entry.is_in_menu_of(visit.caller())));
        let item = |entry: &&super::site::Entry| Item {
            url: format!("{ROOT}{}", entry.path),
            label: word("page", entry.name()),
            is_current: entry.name() == visit.entry.name(),
        };
        let groups = shown.chunk_by(|one, next| one.group == next.group);
        let menu =
            groups.map(|group| (word("group", group[0].group), group.iter().map(item).collect())).collect();
        let parent = shown.iter().map(item).find(|item| item.is_current && self.title.is_some());
        let title = self.title.unwrap_or_else(|| word("page", visit.entry.name()));
        let frame = Frame { menu, parent, operator: &visit.operator, buttons: self.buttons };
        Layout { browser: &visit.browser, title, frame: Some(frame), content: notices + result + self.blocks }
            .respond()
    }
}

pub fn for_guest(browser: &Browser, content: Html) -> Response {
    Layout { browser, title: t("Console", "控制台").into(), frame: None, content }.respond()
}

struct Item {
    url: String,
    label: String,
    is_current: bool,
}

/// What surrounds the page of someone who has signed in.
struct Frame<'a> {
    menu: Vec<(String, Vec<Item>)>,
    parent: Option<Item>,
    operator: &'a Value,
    buttons: Html,
}

#[derive(Template)]
#[template(path = "layout.html")]
struct Layout<'a> {
    browser: &'a Browser,
    title: String,
    frame: Option<Frame<'a>>,
    content: Html,
}

impl Layout<'_> {
    fn assets_digest(&self) -> &'static str {
        &ASSETS_DIGEST
    }

    fn respond(&self) -> Response {
        axum::response::Html(Html::of(self).to_string()).into_response()
    }
}
