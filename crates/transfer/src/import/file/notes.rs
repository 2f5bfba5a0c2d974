//! Telling a note from a record, by what its cells say.

use jishi_kernel::text;

use super::totals;
use crate::import::column::plain;
use crate::import::mapping::DateOrder;
use crate::import::{cells, dates};

const LABELS: &str = "注 附注 备注 说明 注意 提示 温馨提示 来源 数据来源 资料来源 制表 制表人 制表日期 填表 填表人 填报人 \
    填表说明 填表日期 填报单位 审核 审核人 复核 复核人 审批 审批人 批准人 经办 经办人 经手人 统计人 录入人 联系人 联系电话 \
    负责人 签字 签名 盖章 单位 日期 导出人 导出时间 导出日期 打印时间 打印日期 统计时间 note notes source remark remarks";
/// How a note may begin, when it has a row to itself.
const STARTS: &str = "* ※ ``` --- === (注 以上 以下 本表 上表 一、 二、 三、 四、 五、";
const ENGLISH_STARTS: [&str; 8] =
    ["# ", "exported ", "generated ", "printed ", "prepared by ", "last updated", "data as of ", "end of "];
/// What a note may say, and a name does not.
const WORDS: &str =
    "截至 截止 为准 仅供 如有 详见 请以 请勿 请联系 数据来 数据由 制表 导出 更新于 更新时间 不含 未含";
/// A name has fewer.
const SENTENCE_WORDS: usize = 7;

fn narrow(cell: &str) -> String {
    cell.chars().map(text::half_width).flat_map(char::to_lowercase).collect()
}

/// Such as `经办人：张三`, but not a time or a URL.
fn is_labelled(cell: &str) -> bool {
    cell.split_once([':', '：']).is_some_and(|(label, rest)| {
        !label.is_empty() && !label.contains(char::is_numeric) && !rest.starts_with("//")
    })
}

/// Such as `经办人：张三,复核人：李四`, perhaps with a date, or with each name in a cell of its own.
fn is_signatures(filled: &[&str]) -> bool {
    let is_value = |place: usize| place > 0 && filled[place - 1].ends_with([':', '：']);
    let fits =
        |(place, cell): (usize, &&str)| is_labelled(cell) || is_value(place) || totals::is_figure(cell);
    filled.iter().filter(|cell| is_labelled(cell)).count() > 1 && filled.iter().enumerate().all(fits)
}

/// `filled` is the row's cells that are not empty, and `key` the one that would name the record.
pub fn is_note(filled: &[&str], key: &str) -> bool {
    let Some(first) = filled.first().filter(|_| !cells::is_digits(key)) else { return false };
    if is_signatures(filled) {
        return true;
    }
    let is_about_the_row = filled.len() <= 2 || *first == key || key.contains([':', '：']);
    if !is_about_the_row {
        return false;
    }
    let first = narrow(first);
    let label = plain(first.split(':').next().unwrap_or_default());
    let label = label.trim_end_matches(|c: char| c.is_ascii_digit());
    // "Source" alone may be a shop's name.
    if LABELS.split_whitespace().any(|known| known == label) && (first.contains(':') || !label.is_ascii()) {
        return true;
    }
    filled.len() == 1 && is_never_a_name(&first)
}

/// `text` is in lower case, with half-width punctuation.
fn is_never_a_name(text: &str) -> bool {
    let is_page_number = text.starts_with('第') && text.ends_with('页');
    is_page_number
        || text.ends_with(['。', ':'])
        || text.split_whitespace().any(|word| dates::read(word, Some(DateOrder::Dmy)).is_ok())
        || WORDS.split(' ').any(|word| text.contains(word))
        || STARTS.split(' ').chain(ENGLISH_STARTS).any(|start| text.starts_with(start))
}

/// Whether it is written like a sentence. So are a few names, such as `你好，李焕英` and `Re: Coffee`.
pub fn may_be_note(cell: &str) -> bool {
    let text = narrow(cell);
    let word_count = text.split_whitespace().count();
    text.starts_with('#')
        || text.contains(['。', ';'])
        || (text.contains(',') && !text.is_ascii())
        || word_count >= SENTENCE_WORDS
        || (word_count > 3 && text.ends_with('.'))
        || text.contains(": ")
        || text.split_once(':').is_some_and(|(label, _)| !label.is_ascii())
}
