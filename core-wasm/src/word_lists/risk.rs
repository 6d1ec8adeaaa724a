//! Words that tell the agent what an action would do.

// In these lists, hyphens join the words of a phrase. Chinese, Japanese and Korean entries also match inside words.
pub const DELETES: &str = "delete remove erase discard destroy trash purge wipe revoke deactivate unsubscribe terminate \
    uninstall clear-all cancel-order cancel-subscription cancel-booking cancel-account cancel-plan close-account void \
    empty-bin empty-basket empty-cart drop-table löschen entfernen stornieren kündigen supprimer effacer retirer \
    eliminar borrar quitar elimina cancella rimuovi excluir apagar remover verwijder verwijderen usuń radera удалить \
    削除 删除 刪除 삭제";

pub const PAYS: &str = "pay buy purchase donate refund charge transfer place-order place-your-order order-now \
    confirm-order complete-order submit-order confirm-payment submit-payment make-payment complete-payment \
    complete-checkout finish-checkout authorize-payment send-money book-now subscribe-now bezahlen zahlen zahlungspflichtig kaufen bestellen \
    überweisen payer acheter commander pagar comprar paga acquista betalen kopen zapłać kup betala оплатить купить \
    支払 購入 支付 付款 购买 결제 구매";

pub const SUBMITS: &str = "send submit save post publish confirm approve reject register sign-up invite subscribe \
    create update add-comment senden absenden abschicken speichern bestätigen envoyer soumettre enregistrer valider confirmer \
    enviar guardar confirmar invia salva conferma salvar verzenden versturen opslaan wyślij zapisz skicka spara \
    отправить сохранить 送信 保存 提交 发送 전송 저장";

/// Phrases that contain one of the words above but are harmless, such as "purchase order".
pub const HARMLESS_PHRASES: &str = "purchase-order purchase-orders purchase-history purchase-date bank-transfer \
    wire-transfer post-code post-office remove-filter remove-filters remove-all-filters clear-all-filters";

/// Words that mean paying when the label also has a price, as in "Upgrade for $49".
pub const COSTS: &str = "upgrade subscribe renew order book checkout confirm continue unlock";

/// Words that make a "Cancel ..." label harmless, because nothing stored is lost, as in "Cancel editing".
pub const UNFINISHED: &str = "cancel-edit editing changes search upload selection filter close reply";

pub const CLOSES: &str = "cancel close back dismiss later stay abbrechen schließen zurück annuler fermer cancelar cerrar \
    annulla annuleren anuluj avbryt отмена キャンセル 取消 취소";

pub const SEARCHES: &str =
    "search find filter suchen suche rechercher buscar cerca zoeken pesquisar найти 検索 搜索 검색";

pub const AGREES: &str = "yes ok okay continue proceed confirm sure ja oui sí si sim да はい 确定 확인";

pub const DECLINES: &str = "no not dont never keep nein non";
