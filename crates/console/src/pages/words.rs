//! The word lists, their latest changes, and a box to try a text.

use jishi_kernel::Precondition;
use jishi_platform::audit::AuditRecord;
use jishi_words::{Findings, SavedLists, WordChanges, WordLists};

use super::audit;
use super::prelude::*;

const FORM_ID: &str = "lists";
/// Removing more words than this at once must be confirmed, as must emptying a list.
const MAX_UNCONFIRMED_REMOVALS: usize = 20;
/// A record holds all the words that its change added and removed, so few are read.
const CHANGES_SHOWN: &str = "10";

fn inputs() -> [Field; 4] {
    [
        items("blocked").hint(t(
            "Refused in all that members write. Separate words by lines or commas.",
            "会员发布的任何内容都不得包含。每行一个，也可用逗号分隔。",
        )),
        items("review").hint(t(
            "A post or comment with one of these waits for review.",
            "含有这些词的帖子和评论，审核通过后才会公开。",
        )),
        items("allowed")
            .hint(t("Harmless words that hold a listed one.", "包含屏蔽词或送审词，但本身无害的词。")),
        items("reserved")
            .hint(t("Only staff may put these in a nickname.", "只有运营人员可以在昵称中使用。")),
    ]
}

/// Whether the form has, or had when it was sent, the box that confirms a removal.
fn asks_for_confirmation(context: &Context) -> bool {
    let Some(refusal) = context.refusal.as_ref().filter(|refusal| refusal.form_id == FORM_ID) else {
        return context.is_handling_form();
    };
    let is_missing =
        matches!(&refusal.error, Error::Invalid(all) if all.iter().any(|each| each.field == "confirm"));
    is_missing || !refusal.data.get("confirm").is_empty()
}

/// Additions and removals leave the words of other operators alone, so they apply to any version.
async fn save(context: &Context, input: &Input<WordChanges>, changes: Value) -> Result<Outcome> {
    let saved = context.words.change(&context.actor, Precondition::Any, input.edit_with(changes)?).await;
    let SavedLists { added, removed, .. } =
        saved.map_err(|error| rename_fields(error, |field| field.strip_prefix("add_").map(Into::into)))?;
    if added + removed == 0 {
        return Ok(unchanged(t("No word was added or removed.", "没有新增或删除任何词。")));
    }
    Ok(did(t(
        format!("Saved. Words added: {added}. Words removed: {removed}."),
        format!("已保存：新增 {added} 个词，删除 {removed} 个词。"),
    )))
}

fn lists_form(page: &Page, stored: WordLists) -> Html {
    let context = page.context;
    let confirmation = flag("confirm").labelled(t("Yes, remove these words", "确认删除这些词")).wide();
    let form = Form::new(FORM_ID, t("Save", "保存"))
        .of(&stored)
        .with(inputs().map(Field::read_by_page))
        .with(asks_for_confirmation(context).then(|| confirmation.read_by_page()))
        .with_ready_reasons([t("New words", "补充词库"), t("It caught harmless texts", "误拦正常内容")]);
    page.form(form, move |input: Input<WordChanges>| async move {
        let mut changes = json!({});
        let mut losses = Vec::new();
        for (name, words) in stored.lists.by_name() {
            let LineChanges { added, removed } = input.line_changes(name, words);
            let count = removed.len();
            if count > MAX_UNCONFIRMED_REMOVALS || (count > 0 && count == words.len() && added.is_empty()) {
                let list = label(name);
                let all = words.len();
                losses.push(t(
                    format!("{count} of {all} from {list}"),
                    format!("{list} {all} 个中的 {count} 个"),
                ));
            }
            changes[format!("add_{name}")] = added.into();
            changes[format!("remove_{name}")] = removed.into();
        }
        if !losses.is_empty() && input.values["confirm"] != true {
            let losses = losses.join(t(", ", "、"));
            return Err(Error::invalid("confirm", jishi_words::errors::unconfirmed_removal(&losses)));
        }
        save(context, &input, changes).await
    })
}

/// A record's `before` holds the words that were removed, and its `after` those that were added.
fn undo_button(page: &Page, record: &AuditRecord) -> Html {
    let context = page.context;
    let mut changes = json!({});
    for (action, lists) in [("add", &record.audit.before), ("remove", &record.audit.after)] {
        for (name, words) in json_entries(lists) {
            changes[format!("{action}_{name}")] = words.clone();
        }
    }
    let count = |lists: &Value| json_entries(lists).map(|(_, words)| json_items(words).len()).sum::<usize>();
    let removed = count(&record.audit.before);
    let added = count(&record.audit.after);
    let form = Form::dialog(format!("undo-{}", record.id), t("Undo", "撤销"))
        .touching(t(
            format!("Words to put back: {removed}. Words to remove: {added}."),
            format!("恢复当时删除的 {removed} 个词，删除当时新增的 {added} 个词"),
        ))
        .about(t("All other changes stay.", "其他修改不受影响。"))
        .with_ready_reasons([t("Changed by mistake", "误操作")]);
    page.form(form, move |input| async move { save(context, &input, changes).await })
}

pub async fn show(context: &Context) -> Result<Page<'_>> {
    let mut page = Page::new(context);
    let stored = context.words.read(context.caller()).await?;
    let trial_text = field("text", Kind::Paragraph)
        .labelled(t("Try a text against the saved lists", "用已保存的词库检测一段文字"));
    let trial = page.search_values(Form::search([trial_text]).submitting(t("Try it", "检测")))?;
    if trial.get("text").is_some() {
        page.add(trial_result(&context.words.try_out(context.caller(), request(trial)?)?));
    }
    page.add(plain_panel(t("Lists", "词库"), lists_form(&page, stored)));

    let query = request(json!({"target": "words", "limit": CHANGES_SHOWN}))?;
    let mut records = jishi_platform::audit::list(&context.platform, context.caller(), query).await?;
    records.next_cursor = None;
    let history = audit::history_table(context, &records).await?.buttons(|record| undo_button(&page, record));
    page.add(panel(t("Latest changes", "最近的修改"), audit::button(context, "words"), history));
    Ok(page)
}

fn trial_result(findings: &Findings) -> Html {
    let mut hits = Html::default();
    for (label_key, words) in
        [("blocked", &findings.blocked), ("review", &findings.review), ("reserved", &findings.reserved)]
    {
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
