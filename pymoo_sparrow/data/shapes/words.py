# ruff: noqa: RUF001, SIM905
"""What cells and headings say, in the languages of the commonest spreadsheets. In lower case."""

import re

TRUE = set("true wahr vrai verdadero vero verdadeiro waar истина".split())
FALSE = set("false falsch faux falso onwaar ложь".split())
YES = set(
    "yes y t ja j oui o sí si sì s sim tak ano igen evet ya kyllä da да так ναι はい 有 あり "
    "是 예 네 نعم כן x ✓ ✔ ✔️ ✅ ☑ √ ○ ◯ ● • * + checked selected present on bought "
    "purchased".split()
)
NO = set(
    "no n f nein non não nao nee nej nei nie ne nem nu ei hayır tidak нет ні όχι いいえ 無 无 "
    "なし 否 아니오 아니요 لا לא ☐ - none unchecked absent off".split()
) | {"not selected", "not bought", "not purchased"}
#: A no beside a yes, and otherwise a tick.
CROSSES = set("× ✗ ✘ ❌ ☒".split())

#: Found in the heading of a line's quantity.
QUANTITY = re.compile(
    "quantit|quantid|^qty|qty$|^qté|menge|anzahl|cantidad|aantal|^antal|ilość|количество|数量|個数|수량"
)
#: Words in the heading of what was paid, and in those of other numbers that may be negative.
TAKINGS = set("amount total sales revenue price betrag umsatz importe montant".split())
SIGNED = set("profit margin gewinn discount change delay rating score balance stock".split())
#: The status of a line that is no purchase.
UNDONE = re.compile(
    "(order )?(cancell?(ed|ation)?|return(ed)?|refund(ed)?|void(ed)?|credit note|storn(o|iert)|"
    "retoure?|cancelad[oa]|anulad[oa]|devuelt[oa]|devolución|annulée?|annullato|"
    "キャンセル|返品|已?取消|已?退货)"
)
