//! The word lists, and a box to try a text.

use jishi_kernel::Precondition;
use jishi_words::Findings;

use super::audit;
use super::prelude::*;

pub async fn show(context: &Context) -> Result<Page<'_>> {
    let mut page = Page::new(context);
    let stored = context.words.read(context.caller())?;
    page.button(audit::button(context, "words"));
    let trial_text = field("text", Kind::Paragraph)
        .labelled(t("Try a text against the saved lists", "用已保存的词库检测一段文字"));
    let trial = page.search_values(Form::search([trial_text]).submitting(t("Try it", "检测")))?;
    if trial.get("text").is_some() {
        page.add(trial_result(&context.words.try_out(context.caller(), request(trial)?)?));
    }
    let inputs = [
        lines("blocked").hint(t(
            "One on each line. Refused in all that members write.",
            "每行一个。会员发布的任何内容都不得包含。",
        )),
        lines("allowed").hint(t("Harmless words that hold a blocked one.", "包含屏蔽词但本身无害的词。")),
        lines("reserved")
            .hint(t("Only staff may put these in a nickname.", "只有运营人员可以在昵称中使用。")),
    ];
    let form =
        Form::new("lists", t("Save", "保存")).of(&stored).with(inputs.map(Field::read_by_page)).with_reason();
    let form = page.form(form, move |input| async move {
        let mut changes = json!({});
        let lists = &stored.lists;
        for (name, words) in
            [("blocked", &lists.blocked), ("allowed", &lists.allowed), ("reserved", &lists.reserved)]
        {
            let LineChanges { added, removed } = input.line_changes(name, words);
            changes[format!("add_{name}")] = added.into();
            changes[format!("remove_{name}")] = removed.into();
        }
        // Additions and removals leave the words of other operators alone, so they apply to any version.
        let saved = context.words.change(&context.actor, Precondition::Any, input.edit_with(changes)?).await;
        saved
            .map(done)
            .map_err(|error| rename_fields(error, |field| field.strip_prefix("add_").map(Into::into)))
    });
    page.add(plain_panel(t("Lists", "词库"), form));
    Ok(page)
}

fn trial_result(findings: &Findings) -> Html {
    let mut hits = Html::default();
    for (label_key, words) in [("blocked", &findings.blocked), ("reserved", &findings.reserved)] {
        if !words.is_empty() {
            hits += tag("p", "", Html::from(label(label_key) + " ") + words.show());
        }
    }
    if hits.is_empty() {
        notice(Tone::Good, t("It passes.", "可以通过。"))
    } else {
        notice(Tone::Bad, hits)
    }
}
