"""Words in which a page speaks of itself, and asks its reader to wait.

They condemn no page by themselves: a story may be about an outage, and a notice may have none.
"""

WORDS = """
    article content page text story post site website server database placeholder lorem ipsum draft
    soon shortly later moment momentarily coming check again refresh reload retry tuned awaiting
    pending prepared writing written editing editors updated updates published available
    unavailable temporarily loading maintenance error please sorry apologies patience thank thanks
    inconvenience details follow embargo subscribers subscribe
    artikel beitrag inhalt inhalte seite meldung kürze bald demnächst später erneut folgt folgen
    bearbeitung bearbeitet vorbereitung aktualisiert erscheint verfügbar vorübergehend derzeit
    wartung fehler bitte geduld verständnis entschuldigen redaktion abonnenten
    contenu texte bientôt prochainement ultérieurement tard instants revenez réessayer rédaction
    préparation disponible indisponible publié momentanément erreur veuillez merci excuser abonnés
    artículo contenido página texto noticia breve pronto próximamente tarde vuelva vuelve inténtelo
    preparación redacción actualización mantenimiento favor disculpe gracias ampliación
    artigo conteúdo matéria notícia volte tente instantes novamente aguarde atualização manutenção
    articolo contenuto pagina testo presto tardi torna riprova aggiornamento preparazione
    lavorazione arrivo grazie scusiamo
    bericht inhoud binnenkort straks opnieuw beschikbaar tijdelijk onderhoud excuses volgt
    artikeln sidan snart senare inom kort uppdateras artikkelen artiklen senere oppdateres opdateres
    artykuł treść strona wkrótce później przygotowaniu prosimy przepraszamy zapraszamy ponownie
    článek obsah stránka brzy později připravujeme prosím omlouváme
    haber içerik sayfa yakında birazdan lütfen tekrar hazırlanıyor güncelleniyor ayrıntılar bakım
    konten halaman segera nanti silakan mohon maaf disiapkan
    статья статьи материал текст страница сайт скоро вскоре позже ближайшее готовится появится
    обновляется пожалуйста извините временно недоступен подробности стаття незабаром пізніше
    المقال المحتوى الصفحة قريبا لاحقا يرجى نعتذر الإعداد التحديث الصيانة
    内容 內容 正文 全文 本文 稿件 文章 页面 頁面 本站 网站 網站 稍后 稍後 稍候 敬请 敬請 期待
    即将 即將 正在 整理 编辑 編輯 撰写 撰寫 审核 審核 更新 刷新 加载 載入 上传 暂无 暫無 暂时 暫時
    维护 維護 访问 查看 再试 再試 再来 耐心 抱歉 谅解 諒解 不便 详情 詳情 后续 待补
    記事 準備 作成 掲載 公開 続報 詳細 後ほ 待ち 只今 了承 迷惑
    기사 내용 본문 준비 작성 잠시 다시 추후 점검 죄송 양해
"""

# News is told in the third person. These speak to the reader, or point at the page and its time.
# They say little, and count only for a text that has nothing to do with its story.
ASIDES = """
    we our us you your here this yet back
    wir uns unser unsere sie ihnen hier dieser diesen dieses noch gleich
    nous nos notre vous votre ici ce cet cette encore
    estamos nuestro nuestra nuestros usted aquí este esta aún todavía nosso nossa você aqui ainda
    stiamo nostro nostra qui questo questa ancora
    wij onze ons je dit deze nog vi vår här denna denne ännu
    tämä tätä tällä pian myöhemmin hetken juttu sivu artikkeli päivittyy
    nasz nasza tutaj ten jeszcze tento zde ještě bu burada henüz kami anda ini belum
    chúng bạn này sớm vui
    мы наш наша нашего вы вас здесь сюда эта этот ещё еще ми ця
    نحن هذا هذه هنا
    我们 我們 小编 小編 此处 本页 马上 片刻 您 请 請
    この こちら ださ おり 세요 십시
"""
