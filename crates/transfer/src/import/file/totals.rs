//! Telling a row of totals from a record, by what its cells say.

use crate::import::column::plain;

/// No name begins or ends with one of these and says nothing else.
const SURE_LABELS: &str = "合计 总计 小计 共计 汇总 累计 总数 总额 总金额 总人数 总消费 总积分 \
    平均值 平均数 平均价 平均消费 最大值 最小值 中位数";
/// These may also be a name or its end, so they count only in a row's first cell.
const VAGUE_LABELS: &str = "总和 求和 计数 统计 数量 平均 均值 均价 人均 最高 最低 共有";
/// How the words before a vague label end, as in `朝阳区平均`.
const SCOPE_ENDS: &str = "省市区县店铺厅家户员页部体类年月";
/// What a label may go on to say, as in `合计金额`. Of two that begin alike, the longer is first.
const MEASURES: &str = "金额 消费 价格 单价 客单价 人均 积分 余额 数量 人数 门店 店铺 商家 商户 会员 用户 人民币 数 值 价 额 元 分";
const ENGLISH_LABELS: &str = "total totals subtotal subtotals grandtotal sum average avg mean median count";
const ENGLISH_MEASURES: &str = "number grand sub overall of all per person amount price spend points shops stores \
    restaurants members users rows records items yuan rmb cny";
/// What stands beside the figures of a row of totals.
const UNITS: &str = "共计约家人均条个万元分位名项笔户行门店铺会员记录数据";

fn is_among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}

fn words(cell: &str) -> impl Iterator<Item = String> {
    cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Such as `5,000.00`, `共 4 家`, `2 shops` or a dash.
pub fn is_figure(cell: &str) -> bool {
    let has_number = cell.contains(char::is_numeric);
    words(cell).all(|word| {
        word.chars().all(|c| UNITS.contains(c)) || (has_number && is_among(ENGLISH_MEASURES, &word))
    })
}

/// Without a remark in brackets or after a colon, and without brackets around the whole.
fn without_remark(cell: &str) -> &str {
    let mut parts = cell.split(['(', '（', '[', '【', ':', '：']);
    parts.find(|part| !part.trim().is_empty()).unwrap_or_default()
}

/// Whether what follows a label says only what was counted, or how much it was.
fn is_measure(mut rest: &str) -> bool {
    while let Some(shorter) = MEASURES.split_whitespace().find_map(|measure| rest.strip_prefix(measure)) {
        rest = shorter;
    }
    rest.is_empty() || (rest.contains(|c: char| c.is_ascii_digit()) && is_figure(rest))
}

/// `may_follow` judges the words before the label.
fn has_label(cell: &str, labels: &str, may_follow: impl Fn(&str) -> bool) -> bool {
    if cell.is_ascii() {
        return false;
    }
    let text = plain(without_remark(cell));
    let mut splits = labels.split_whitespace().filter_map(|label| text.split_once(label));
    splits.any(|(before, rest)| may_follow(before) && is_measure(rest))
}

fn is_sure_label(cell: &str) -> bool {
    has_label(cell, SURE_LABELS, str::is_empty)
}

/// Such as `Total (2 shops)` or `Average price`, but not `Total Fitness`.
fn is_english_label(cell: &str) -> bool {
    let words = Vec::from_iter(words(without_remark(cell)));
    let is_number_of = matches!(&words[..], [first, second, ..] if first == "number" && second == "of");
    let is_label = |word: &String| is_among(ENGLISH_LABELS, word);
    let is_known = |word: &String| is_label(word) || is_among(ENGLISH_MEASURES, word);
    words.last().is_some_and(|last| last == "total")
        || ((is_number_of || words.iter().any(is_label)) && words.iter().all(is_known))
}

/// Also `朝阳区 汇总`, which Excel's subtotals write, and `门店总数`.
fn is_first_label(cell: &str) -> bool {
    let is_scope = |before: &str| before.chars().last().is_none_or(|last| SCOPE_ENDS.contains(last));
    let is_count = plain(cell).strip_prefix('共').is_some_and(|rest| !rest.is_empty() && is_measure(rest));
    is_count
        || has_label(cell, SURE_LABELS, |_| true)
        || has_label(cell, VAGUE_LABELS, is_scope)
        || is_english_label(cell)
}

/// `filled` is the row's cells that are not empty, and `key` the one that would name the record.
/// `is_last` says that no fuller row follows.
pub fn is_totals(filled: &[&str], key: &str, is_last: bool) -> bool {
    let Some(first) = filled.first() else { return false };
    let mut worded = filled.iter().enumerate().filter(|(_, cell)| !is_figure(cell));
    match (worded.next(), worded.next()) {
        (Some((0, cell)), None) => is_first_label(cell),
        (Some((_, cell)), None) => is_sure_label(cell),
        // Only figures, as in `共 4 家,5000`.
        (None, _) => (first.starts_with('共') && first.chars().count() > 1) || is_first_label(first),
        // A nickname may be anything, but a key may not.
        _ => (is_last || *first == key) && is_sure_label(first),
    }
}
