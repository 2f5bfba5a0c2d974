//! The word lists, and a box to try a text.

use jishi_kernel::Precondition;

use super::audit;
use super::kit::*;

pub async fn show(visit: &Visit) -> Result<Page<'_>> {
    let (mut page, lists) = (Page::new(visit), json!(visit.words.read(visit.caller())?));
    page.button(audit::button(visit, "words".into()));
    let trial = Form::search([field("text", Kind::Paragraph)
        .labelled(t("Try a text against the saved lists", "用已保存的词库检测一段文字"))]);
    let trial = page.filter(trial.submitting(t("Try it", "检测")))?;
    if trial.get("text").is_some() {
        let found = json!(visit.words.try_out(visit.caller(), request(trial)?)?);
        let hits = ["blocked", "reserved"].into_iter().filter(|list| !items(&found[list]).is_empty());
        let hits = Html::from_iter(
            hits.map(|list| tag("p", "", Html::from(label(list) + " ") + display("", &found[list]))),
        );
        page.add(if hits.is_empty() {
            notice("good", t("It passes.", "可以通过。"))
        } else {
            notice("bad", hits)
        });
    }
    let form = Form::new("lists", t("Save", "保存")).of(&lists).with([
        lines("blocked").hint(t(
            "One on each line. Refused in all that members write.",
            "每行一个。会员发布的任何内容都不得包含。",
        )),
        lines("allowed").hint(t("Harmless words that hold a blocked one.", "包含屏蔽词但本身无害的词。")),
        lines("reserved")
            .hint(t("Only staff may put these in a nickname.", "只有运营人员可以在昵称中使用。")),
    ]);
    let form = page.form(form.with_reason(), move |input| async move {
        let mut changes = json!({});
        for list in ["blocked", "allowed", "reserved"] {
            let LineChanges { added, removed } = input.line_changes(list, &lists[list]);
            changes[format!("add_{list}")] = added.into();
            changes[format!("remove_{list}")] = removed.into();
        }
        // These leave the words of other operators alone, so they hold for any version.
        match visit.words.change(&visit.actor, Precondition::Any, input.edit_of(changes)?).await {
            Err(Error::Invalid(mut errors)) => {
                for error in &mut errors {
                    error.field = error.field.trim_start_matches("add_").into();
                }
                Err(Error::Invalid(errors))
            }
            saved => saved.map(done),
        }
    });
    page.add(plain_panel(t("Lists", "词库"), form));
    Ok(page)
}
