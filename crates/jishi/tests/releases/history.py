"""What happens in a release's installation before it is stored: something for every table."""

import hashlib
import struct
import time
import zlib
from typing import Any

from installation import Installation

PASSWORD = "正确的马 battery staple"
REASON = "工单 42"
# Each is a caller's name and a path.
Reads = list[tuple[str, str]]


def because(changes: dict[str, Any]) -> dict[str, Any]:
    return {"reason": REASON, "changes": changes}


def png(colour: bytes) -> bytes:
    def chunk(name: bytes, content: bytes) -> bytes:
        return struct.pack(">I", len(content)) + name + content + struct.pack(">I", zlib.crc32(name + content))

    header = struct.pack(">IIBBBBB", 12, 9, 8, 2, 0, 0, 0)
    pixels = zlib.compress((b"\0" + colour * 12) * 9)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def add_staff(jishi: Installation) -> Reads:
    jishi.post("admin", "/v1/admin/operators", {"username": "root", "password": PASSWORD, "role": "administrator"})
    session = jishi.post("anyone", "/v1/auth/operator-session", {"username": "root", "password": PASSWORD})
    jishi.tokens["operator"] = session["access_token"]
    key = {"name": "search", "scopes": ["members:read", "events:read"], "grants": ["age_band"]}
    jishi.tokens["service"] = jishi.post("admin", "/v1/admin/service-keys", key)["token"]
    hook = {"name": "refusing", "url": jishi.neighbour + "/refuse", "event_types": ["jishi.shop.changed"]}
    sink = jishi.post("admin", "/v1/admin/sinks", hook)["id"]
    jishi.call("PUT", "admin", "/v1/admin/words", because({"blocked": ["代开发票"], "allowed": ["现代购物"]}))
    paths = ["operators", "service-keys", "words", f"sinks/{sink}/failures"]
    return [("operator", f"/v1/admin/{path}") for path in paths]


def add_members(jishi: Installation) -> Reads:
    field = {"type": "number", "min": 50, "max": 250, "searchable": True}
    jishi.patch("admin", "/v1/admin/profile-schema", because({"fields": {"height_cm": field}}))
    members: list[dict[str, Any]] = [
        {"id": "1", "nickname": "阿木", "phone": "13812341234", "email": "amu@example.com", "subject": "wx|amu"},
        {"id": "2", "nickname": "𠮷田", "birthday": "1990-01-31", "province": "440000", "city": "440300"},
        {"id": "3", "nickname": "要注销的人", "subject": "wx|gone"},
        {"id": "9007199254740993", "nickname": "Zoë", "extra": {"height_cm": 170}},
    ]
    for member in members:
        jishi.post("admin", "/v1/admin/members", member)
        minted = jishi.post("admin", f"/v1/admin/members/{member['id']}/tokens")
        jishi.tokens[f"member {member['id']}"] = minted["access_token"]
    avatar = jishi.post("member 1", "/v1/media", png(b"\0\0\xff"))["url"]
    jishi.patch("member 1", "/v1/members/me", {"avatar_url": avatar, "signature": "爱吃\\'\"", "gender": "male"})
    tags = ["老客户", {"name": "vip", "expires_at": "2090-01-01T00:00:00Z"}]
    jishi.patch("admin", "/v1/admin/members/1", because({"add_operator_tags": tags}))
    bulk = {"member_ids": ["2", "404"], **because({"add_operator_tags": ["spring"]})}
    edit = jishi.post("admin", "/v1/admin/bulk-edits", bulk)["id"]
    jishi.post("anyone", "/v1/auth/codes", {"phone": "13900001111"})
    import_through_console(jishi, "user_id,nickname,birthday,points\n10,导入的人,,30\n11,被拒绝的人,明天,\n")
    paths = ["members", "members?tag=vip", "members?extra.height_cm=170", "members/1/history", "completeness"]
    paths += [f"bulk-edits/{edit}", f"bulk-edits/{edit}/results"]
    return [("admin", f"/v1/admin/{path}") for path in paths] + [
        ("member 1", "/v1/members/me"),
        ("member 1", "/v1/members/me/account"),
        ("member 2", "/v1/members/1"),
        ("member 2", "/v1/profile-schema"),
        ("service", "/v1/members/2"),
        ("anyone", avatar),
    ]


def import_through_console(jishi: Installation, csv: str) -> None:
    session = jishi.tokens["operator"]
    fields = {"_form": "members", "_token": hashlib.sha256(session.encode()).hexdigest()[:32], "_nonce": "0"}
    parts = [f'name="{name}"\r\n\r\n{value}' for name, value in fields.items()]
    parts.append(f'name="file"; filename="members.csv"\r\n\r\n{csv}')
    body = "".join(f"--cut\r\nContent-Disposition: form-data; {part}\r\n" for part in parts) + "--cut--\r\n"
    headers = {"Cookie": f"jishi_session={session}", "Content-Type": "multipart/form-data; boundary=cut"}
    jishi.call("POST", "anyone", "/console/imports", body.encode(), headers)


def add_points(jishi: Installation) -> Reads:
    rules = {"order_paid": {"points_per_yuan": 1}, "post_published": {"points": 3}}
    jishi.patch("admin", "/v1/admin/points-rules", because(rules))
    entries = "/v1/members/1/points/entries"
    jishi.post("admin", entries, {"amount": 6000, "reason": "春季活动"}, key="礼物".encode().decode("latin-1"))
    spend = jishi.post("admin", entries, {"amount": -30, "reason": "抽奖"}, key="lottery")
    jishi.post("admin", f"{entries}/{spend['id']}/reversal", {"reason": REASON})
    jishi.post("member 1", "/v1/members/me/check-ins")
    return [("member 1", "/v1/members/me/points"), ("member 1", entries), ("anyone", "/v1/points-rules")]


def add_posts(jishi: Installation) -> Reads:
    section, merged = (jishi.post("admin", "/v1/admin/sections", {"name": name})["id"] for name in ["探店", "小吃"])
    cover, inline, private = (jishi.post("member 1", "/v1/media", png(bytes([red, 0, 0]))) for red in [80, 160, 240])
    new = {
        "section_id": merged,
        "title": "护国寺的豆汁",
        "body_html": f'<p style="text-align:center">一口难忘 😋</p><img src="{inline["url"]}">',
        "media_ids": [cover["id"]],
        "poll": {"question": "好喝吗", "options": ["好", "不好"]},
    }
    post = jishi.post("member 1", "/v1/posts", new, key="7f3a")["id"]
    quiet, hidden, _ = (
        jishi.post(author, "/v1/posts", {"section_id": section, "title": title, "body_html": "<p>北京烤鸭</p>"})["id"]
        for author, title in [("member 2", "很久以前"), ("member 2", "广告"), ("member 3", "再见")]
    )
    jishi.post("admin", f"/v1/admin/sections/{merged}/merge", {"reason": REASON, "into_id": section})
    jishi.call("PUT", "member 2", f"/v1/posts/{post}/like")
    jishi.call("PUT", "member 2", f"/v1/posts/{post}/vote", {"option": 1})
    comment = jishi.post("member 2", f"/v1/posts/{post}/comments", {"text": "我也去过 👍"})["id"]
    jishi.post("member 1", f"/v1/posts/{post}/comments", {"text": "下次一起", "parent_id": comment})
    jishi.post("member 1", "/v1/reports", {"post_id": hidden, "category": "spam", "note": "是广告"})
    jishi.patch("admin", f"/v1/admin/posts/{hidden}", because({"status": "hidden"}))
    jishi.patch("admin", f"/v1/admin/posts/{post}", because({"pin": "site"}))
    draft = jishi.post("member 1", "/v1/drafts", {"body_html": "<p>还没写完</p>", "media_ids": [private["id"]]})
    jishi.sql(f"UPDATE posts_post SET active_at = {jishi.long_ago} WHERE id = {quiet}")
    jishi.sql(f"UPDATE platform_job SET due_at = {jishi.long_ago} WHERE name LIKE 'posts.archive%'")
    jishi.post("member 3", "/v1/members/me/erasure", {"confirm": True})
    jishi.call("GET", "anyone", "/v1/feed?order=hot&limit=1")
    public = ["sections", "feed", "posts/search?q=%E7%83%A4%E9%B8%AD", f"posts/{quiet}", f"posts/{hidden}"]
    public += [f"posts/{post}/comments", f"comments/{comment}/replies", f"posts/{post}/cover"]
    return [("anyone", f"/v1/{path}") for path in public] + [
        ("anyone", cover["url"]),
        ("anyone", inline["thumbnail_url"]),
        ("member 1", private["url"]),
        ("member 1", f"/v1/drafts/{draft['id']}"),
        ("member 2", f"/v1/posts/{post}"),
        ("member 3", "/v1/members/me"),
        ("admin", "/v1/admin/reports?status=upheld"),
        ("admin", "/v1/admin/sections"),
    ]


def add_sales(jishi: Installation) -> Reads:
    place = {"name": "护国寺小吃", "category": "小吃", "latitude": 39.9, "longitude": 116.4}
    shop = jishi.post("admin", "/v1/admin/shops", place)["id"]
    jishi.patch("admin", f"/v1/admin/shops/{shop}", because({"address": "西城区护国寺街 93 号"}))
    reads = [("anyone", "/v1/shops?q=%E6%8A%A4%E5%9B%BD&latitude=39.91&longitude=116.4"), ("anyone", "/v1/sales")]
    for queued in [False, True]:
        window = {"starts_at": "2020-01-01T00:00:00Z", "ends_at": "2090-01-01T00:00:00Z"}
        terms = {"shop_id": shop, "title": "100 元代金券", "price_cents": 990, "stock": 10, "queued": queued}
        sale = jishi.post("admin", "/v1/admin/sales", terms | window)["id"]
        for member, steps in [("1", "cancel pay"), ("1", "pay refund"), ("1", "pay redeem"), ("2", "pay")]:
            take_order_through(jishi, sale, f"member {member}", steps.split())
        take_order_through(jishi, sale, "member 9007199254740993", [])
        jishi.patch("admin", f"/v1/admin/sales/{sale}", because({"title": "改名的代金券"}))
        reads += [("admin", f"/v1/admin/sales/{sale}"), ("admin", f"/v1/admin/sales/{sale}/orders")]
    return reads + [("member 2", "/v1/members/me/orders"), ("admin", "/v1/admin/payments")]


def take_order_through(jishi: Installation, sale: str, member: str, steps: list[str]) -> None:
    # A gate hears of a freed unit, and stores a queued order, a moment later.
    time.sleep(1)
    order = "/orders/" + jishi.post(member, f"/v1/sales/{sale}/orders")["id"]
    time.sleep(0.5)
    for step in steps:
        if step == "cancel":
            jishi.post(member, f"/v1{order}/cancel")
        elif step == "pay":
            paid = jishi.post("admin", f"/v1{order}/payments", {"reference": order, "amount_cents": 990})
        elif step == "refund":
            jishi.post("admin", f"/v1/admin{order}/refund", {"reason": REASON})
        else:
            jishi.post("admin", "/v1/redemptions", {"voucher_code": paid["order"]["voucher_code"]})


def live(jishi: Installation) -> Reads:
    """Returns the reads that show what is stored."""
    reads = [("admin", "/v1/admin/audit?limit=1000"), ("service", "/v1/events?limit=1000")]
    for add in [add_staff, add_members, add_points, add_posts, add_sales]:
        reads += add(jishi)
    return reads + [("member 2", "/v1/members/me/export")]


def leave_unfinished_work(jishi: Installation) -> None:
    """Rows that only a crash or a fault leaves. The server is stopped."""
    past = jishi.long_ago
    jishi.sql(
        f"INSERT INTO profiles_reindex (id, last_member_id, created_at, updated_at) VALUES (2, 1, {past}, {past})"
    )
    jishi.sql(
        "INSERT INTO sales_gate_return (order_id, sale_id, member_id, created_at) "
        "SELECT id, sale_id, member_id, updated_at FROM sales_order WHERE status = 4 ORDER BY id DESC LIMIT 1"
    )
    jishi.sql(
        "INSERT INTO platform_dead_letter (id, stream_key, entry_id, content, reason, created_at) "
        "SELECT 1, 'jishi:points:stream:{1}', '1-0', '{\"member_id\":\"1\"', 'unreadable', created_at "
        "FROM profiles_profile WHERE id = 1"
    )
