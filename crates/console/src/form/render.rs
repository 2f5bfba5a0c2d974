//! Drawing a form, with what was typed into it if it was refused.

use askama::Template;
use jishi_kernel::{Error, FieldError};

use super::merge::Seen;
use super::{Field, Form, Kind, Options, Refusal};
use crate::browser::{Browser, digest, nonce};
use crate::language::{explain, explain_field, t};
use crate::widgets::{Html, string};

/// A dialog with more fields than this has two columns.
const FEW_FIELDS: usize = 4;
const MAX_LINES_TOLD: usize = 20;

#[derive(Template)]
#[template(path = "field.html")]
struct Control<'a> {
    field: &'a Field,
    id: String,
    text: String,
    error: String,
    has_focus: bool,
}

impl Control<'_> {
    fn input_type(&self) -> &'static str {
        match self.field.kind {
            Kind::Password => "password",
            Kind::Date => "date",
            Kind::Time => "datetime-local",
            Kind::File => "file",
            _ => "text",
        }
    }

    /// A value that is not among them is added, or else the browser would send another.
    fn options(&self) -> Options {
        let mut options = self.field.options.clone();
        if self.field.kind == Kind::MaybeFlag {
            options = vec![("true".into(), t("Yes", "是").into()), ("false".into(), t("No", "否").into())];
        }
        let strangers = self.text.lines().filter(|line| !options.iter().any(|(value, _)| value == line));
        let strangers = Vec::from_iter(strangers.map(|line| (line.into(), line.into())));
        options.into_iter().chain(strangers).collect()
    }

    fn holds(&self, value: &str) -> bool {
        self.text.lines().any(|line| line == value)
    }
}

#[derive(Template)]
#[template(path = "form.html")]
struct Drawn<'a> {
    form: &'a Form,
    browser: &'a Browser,
    hidden: Vec<(String, String)>,
    controls: Html,
    /// What belongs to no field.
    error: String,
    is_refused: bool,
    is_search: bool,
}

impl Drawn<'_> {
    fn is_large(&self) -> bool {
        self.form.fields.len() > FEW_FIELDS
    }

    fn has_file(&self) -> bool {
        self.form.fields.iter().any(|field| field.kind == Kind::File)
    }
}

impl Field {
    fn is_meant_by(&self, error: &FieldError) -> bool {
        let rest = error.field.strip_prefix(&self.name).filter(|_| !self.name.is_empty());
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    }

    /// The use case gives its range in cents or seconds.
    fn in_own_unit(&self, error: FieldError) -> FieldError {
        let Kind::Scaled(factor) = self.kind else { return error };
        let convert = |word: &str| match word.parse::<f64>() {
            Ok(limit) => ((limit * 1e5 / f64::from(factor)).round() / 1e5).to_string(),
            Err(_) => word.into(),
        };
        FieldError {
            message: Vec::from_iter(error.message.to_string().split(' ').map(convert)).join(" ").into(),
            ..error
        }
    }
}

impl Form {
    pub fn render(&self, browser: &Browser, refusal: Option<&Refusal>) -> Html {
        let text_of = |field: &Field| match refusal {
            Some(refusal) => self.text_after(field, refusal),
            None => self.first_text(field),
        };
        let mut drawn = self.draw(browser, refusal, text_of);
        // Only a person who has been told of a newer version may write over it.
        let unwarned = refusal.filter(|refusal| !refusal.is_conflict()).map(|refusal| &refusal.typed);
        let own = [
            ("_form", self.id.clone()),
            ("_token", browser.form_token()),
            (
                "_version",
                unwarned
                    .map_or_else(|| string(&self.values["version"]), |typed| typed.get("_version").into()),
            ),
            ("_rows", unwarned.map_or_else(|| self.rows_fingerprint(), |typed| typed.get("_rows").into())),
            ("_nonce", refusal.map_or_else(nonce, |refusal| refusal.typed.get("_nonce").into())),
        ];
        let fingerprints = self.fields.iter().filter(|field| !field.name.is_empty()).map(|field| {
            let seen =
                unwarned.filter(|typed| field.is_changed_in(typed)).map(|typed| field.seen_in(typed).into());
            (
                format!("_was.{}", field.name),
                seen.unwrap_or_else(|| field.fingerprint(&self.first_text(field))),
            )
        });
        drawn.hidden =
            own.into_iter().map(|(name, value)| (name.into(), value)).chain(fingerprints).collect();
        Html::of(&drawn)
    }

    pub fn render_search(&self, browser: &Browser, refusal: Option<&Refusal>) -> Html {
        let text_of = |field: &Field| match browser.query.get(&field.name) {
            "" => self.first_text(field),
            typed if field.kind == Kind::Pick => {
                field.read(typed).map_or(typed.into(), |code| field.write(&code))
            }
            typed => typed.into(),
        };
        Html::of(&Drawn { is_search: true, ..self.draw(browser, refusal, text_of) })
    }

    fn rows_fingerprint(&self) -> String {
        self.rows.map(|list| digest(&self.values[list].to_string())).unwrap_or_default()
    }

    /// Whether the row that `field` is in may now hold another item than the person saw.
    fn has_moved(&self, field: &Field, refusal: &Refusal) -> bool {
        refusal.is_conflict()
            && self.rows.is_some_and(|list| field.name.split('.').next() == Some(list))
            && refusal.typed.get("_rows") != self.rows_fingerprint()
    }

    /// What a field holds when its form comes back refused.
    fn text_after(&self, field: &Field, refusal @ Refusal { typed, .. }: &Refusal) -> String {
        let stored = self.first_text(field);
        if field.kind == Kind::Password || !field.is_changed_in(typed) || self.has_moved(field, refusal) {
            stored
        } else if refusal.is_conflict() && field.is_list() {
            Seen::new(field.seen_in(typed)).merge(typed.get(&field.name), &stored)
        } else {
            typed.get(&field.name).into()
        }
    }

    /// What someone else has meanwhile made of a field that this person changed too.
    fn clash(&self, field: &Field, refusal @ Refusal { typed, .. }: &Refusal) -> Option<String> {
        if !refusal.is_conflict() || !field.is_changed_in(typed) {
            return None;
        }
        if self.has_moved(field, refusal) {
            let mine = Some(typed.get(&field.name)).filter(|mine| !mine.is_empty()).unwrap_or("—");
            return Some(t(
                format!("Someone else changed these rows. Make your change again, where it belongs: {mine}"),
                format!("其他人修改了这些行，请在对应的行重新填写：{mine}"),
            ));
        }
        let theirs = self.first_text(field);
        if field.fingerprint(&theirs) == field.seen_in(typed) {
            return None;
        }
        if field.is_list() {
            let note = t(
                "Someone else changed this too. It now holds their changes and yours.",
                "其他人也修改了此项，现已合并双方的修改。",
            );
            return Some(note.into());
        }
        let lost = theirs.lines().filter(|line| !typed.get(&field.name).lines().any(|kept| kept == *line));
        let lost = Vec::from_iter(lost.take(MAX_LINES_TOLD)).join(t(", ", "、"));
        Some(t(
            format!("Someone else changed this too. Sending it again replaces: {lost}"),
            format!("其他人也修改了此项，再次提交将覆盖：{lost}"),
        ))
    }

    fn draw<'a>(
        &'a self,
        browser: &'a Browser,
        refusal: Option<&Refusal>,
        text_of: impl Fn(&Field) -> String,
    ) -> Drawn<'a> {
        let (mut unplaced, mut error) = match refusal.map(|refusal| &refusal.error) {
            Some(Error::Invalid(errors)) => (errors.clone(), String::new()),
            other => (Vec::new(), other.map(explain).unwrap_or_default()),
        };
        let (mut controls, mut has_found_error) = (Html::default(), false);
        for (index, field) in self.fields.iter().enumerate() {
            let own = unplaced.extract_if(.., |error| field.is_meant_by(error));
            let own = own.map(|error| explain_field(&field.in_own_unit(error)));
            let own = Vec::from_iter(own.chain(refusal.and_then(|refusal| self.clash(field, refusal))));
            let has_focus =
                if own.is_empty() { field.has_focus && refusal.is_none() } else { !has_found_error };
            has_found_error |= !own.is_empty();
            let id = format!("{}-{index}", self.id);
            controls +=
                Html::of(&Control { field, id, text: text_of(field), error: own.join(" "), has_focus });
        }
        if !unplaced.is_empty() {
            error = explain(&Error::Invalid(unplaced));
        }
        Drawn {
            form: self,
            browser,
            hidden: Vec::new(),
            controls,
            error,
            is_refused: refusal.is_some(),
            is_search: false,
        }
    }
}
