"""Text of every kind that costs a tokenizer differently."""

import base64
import random
import string

from hypothesis import strategies as st

SENTENCES = [
    "The refund was issued twice because the queue delivered the same message again. ",
    "Die Rückerstattung wurde zweimal ausgeführt, weil die Warteschlange dieselbe Nachricht lieferte. ",
    "Khoản hoàn tiền đã được gửi hai lần vì hàng đợi chuyển lại cùng một tin nhắn. ",
    "Возврат был выполнен дважды, потому что очередь повторно доставила сообщение. ",
    "退款被执行了两次因为队列再次投递了同一条消息。",
    "キューが同じメッセージを再送したため、返金が二回行われました。",
    "대기열이 같은 메시지를 다시 보내 환불이 두 번 처리되었습니다. ",
    "تم رد المبلغ مرتين لأن الرسالة نفسها وصلت مرة أخرى. ",
    "कतार ने वही संदेश फिर भेजा इसलिए धनवापसी दो बार हुई। ",
    "คืนเงินสองครั้งเพราะคิวส่งข้อความเดิมซ้ำ ",
    'for row in rows:\n    total += row["unitPrice"] * 1.19  # VAT isn\'t included\n',
]
ALPHABETS = [
    "0123456789abcdef",
    string.digits,
    string.ascii_lowercase,
    string.ascii_letters + " '",
    string.punctuation,
    string.printable,
    " \t\n\r\u00a0\u2003\u3000",
    [chr(code) for code in range(0x1F300, 0x1F650)] + ["\u200d", "\ufe0f"],
    [chr(code) for code in range(0x4E00, 0x9FFF)],
    [chr(code) for code in range(0x800)],
    [chr(code) for code in range(0x800, 0x32000) if not 0xD800 <= code < 0xE000],
]


def _text(kind, length, seed):
    chance = random.Random(seed)
    if kind < len(SENTENCES):
        return (SENTENCES[kind] * length)[seed % 20 :][:length]
    if kind < len(SENTENCES) + len(ALPHABETS):
        return "".join(chance.choices(ALPHABETS[kind - len(SENTENCES)], k=length))
    return base64.b64encode(chance.randbytes(length)).decode()[:length]


KINDS = range(len(SENTENCES) + len(ALPHABETS) + 1)


def of_kind(kind, least, most):
    return st.builds(_text, st.just(kind), st.integers(least, most), st.integers(0, 1000))


def texts(least, most):
    return st.sampled_from(KINDS).flatmap(lambda kind: of_kind(kind, least, most))
