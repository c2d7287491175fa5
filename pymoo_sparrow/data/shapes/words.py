# ruff: noqa: RUF001, SIM905
"""What cells and headings say, in the languages of the commonest spreadsheets. In lower case."""

import re

TRUE = set(
    "true wahr vrai verdadero vero verdadeiro waar истина igaz prawda pravda sant sand".split()
)
TRUE |= {"tosi", "doğru"}
FALSE = set("false falsch faux falso onwaar ложь hamis fałsz nepravda falskt falsk usant".split())
FALSE |= {"epätosi", "yanlış"}
YES = set(
    "yes y t ja j oui o sí si sì s sim tak ano igen evet ya kyllä da да так ναι はい 有 あり "
    "是 예 네 نعم כן x ✓ ✔ ✔️ ✅ ☑ √ ○ ◯ ● • * + checked selected present on bought "
    "purchased mentioned quoted có".split()
)
NO = set(
    "no n f nein non não nao nee nej nei nie ne nem nu ei hayır tidak нет ні όχι いいえ 無 无 没有 "
    "なし 否 아니오 아니요 لا לא ☐ - none unchecked absent off".split()
) | {"không", *(f"not {word}" for word in YES)}
#: A no beside a yes, and otherwise a tick.
CROSSES = set("× ✗ ✘ ❌ ☒".split())

#: Found in the heading of a line's quantity.
QUANTITY = re.compile(
    "quantit|quantid|^qty|qty$|^qté|menge|anzahl|cantidad|aantal|^antal|ilość|количество|数量|個数|수량"
)
#: Words in the heading of what was paid, and in those of other numbers that may be negative.
TAKINGS = set("amount total sales revenue price betrag umsatz importe montant".split())
SIGNED = set(
    "profit margin gewinn discount change late days delay rating score balance stock".split()
)
#: The status of a line that is no purchase.
UNDONE = re.compile(
    "(order )?(cancell?(ed|ation)?|return(ed)?|refund(ed)?|void(ed)?|credit note|storn(o|iert)|"
    "retoure?|cancelad[oa]|anulad[oa]|devuelt[oa]|devolución|annulée?|annullato|"
    "キャンセル|返品|已?取消|已?退货)( by .*)?"
)

# Headings are hints, which serve where there are too few rows to tell.
ID_WORDS = {"id", "no", "nr", "num", "number", "key", "index", "idx", "uuid", "tid", "unnamed"}
BASKET_WORDS = {"order", "invoice", "transaction", "basket", "cart", "receipt", "bill", "session"}
BASKET_WORDS |= {"member", "customer", "user", "tid", "id", "visit"}
ITEM_WORDS = {"item", "product", "article", "sku", "description", "stock"}
