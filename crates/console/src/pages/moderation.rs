//! The buttons that hide and restore posts and comments.

use std::fmt::Display;

use jishi_kernel::{CommentId, PostId};
use jishi_posts::ContentStatus;

use super::prelude::*;

show_as_status!(ContentStatus);

/// The dialog for content with this `status`, and the status that it sets. `row_id` makes the form's id unique.
fn dialog(row_id: impl Display, status: ContentStatus) -> Option<(Form, ContentStatus)> {
    let (form, new_status) = match status {
        ContentStatus::Visible => {
            let form = Form::dialog(format!("hide-{row_id}"), t("Hide", "隐藏")).destructive().about(t(
                "No member will see it, and its open reports are upheld. This can be undone.",
                "会员将无法看到该内容，相关举报会标记为成立。之后可以恢复。",
            ));
            (form, ContentStatus::Hidden)
        }
        ContentStatus::Hidden => {
            (Form::dialog(format!("restore-{row_id}"), t("Restore", "恢复")), ContentStatus::Visible)
        }
        ContentStatus::Deleted => return None,
    };
    Some((form.needs(Permission::ModerateContent).with_reason(), new_status))
}

pub fn post_button(page: &Page, row_id: impl Display, id: PostId, status: ContentStatus) -> Html {
    let context = page.context;
    let Some((form, new_status)) = dialog(row_id, status) else { return Html::default() };
    page.form(form, move |input| async move {
        let edit = input.edit_with(json!({"status": new_status}))?;
        context.posts.moderate(&context.actor, id, input.version(), edit).await.map(done)
    })
}

pub fn comment_button(page: &Page, row_id: impl Display, id: CommentId, status: ContentStatus) -> Html {
    let context = page.context;
    let Some((form, new_status)) = dialog(row_id, status) else { return Html::default() };
    page.form(form, move |input| async move {
        let edit = input.edit_with(json!({"status": new_status}))?;
        context.posts.moderate_comment(&context.actor, id, input.version(), edit).await.map(done)
    })
}
