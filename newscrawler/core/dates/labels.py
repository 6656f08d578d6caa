"""The words that say which of a story's times is meant. Both patterns are for any case."""

import re

# Not the sections that stand before a date: Updates, Actualités, Aktuality, Entrevista, Previsão.
UPDATED = re.compile(
    r"updat(?!es\b)|modifi|(?<!p)revis(?!ta|it)|edited|aktuali[sz]|geändert|\bstand\b(?!-)"
    r"|mise? à jour|\bmàj|actuali(?:[zs]|tz)"
    r"|atualiz|aggiorna|bijgewerkt|gewijzigd|uppdater|oppdater|opdater|päivitetty|frissít"
    r"|güncelle|diperbarui|cập nhật|обновл|оновл|ενημέρωσ|تحديث|עודכן|अपडेट"
    r"|به?[ \u200c]?روز[ \u200c]?رسان"
    r"|更新|修改|修订|수정|업데이트",
    re.IGNORECASE,
)
PUBLISHED = re.compile(
    r"publi[sceék]|pubblica|posted|postado|issued|released|veröffentlicht|erstellt|erschienen"
    r"|mis en ligne|geplaatst|julkaistu|opublikow|dodano|yayın|giriş|diterbitkan|đăng"
    r"|опублик|опублік|публикац|δημοσι|نشر|انتشار|פורסם|प्रकाशित"
    r"|[发發][布佈表稿文][时時日于於 :：]|[发發][布佈]$"
    r"|(?:添加|录入|上传|创建|刊登|出版|上稿|信息)[时時日]"
    r"|公開|配信|掲載|投稿日|입력|등록|승인|작성일|발행|송고",
    re.IGNORECASE,
)
