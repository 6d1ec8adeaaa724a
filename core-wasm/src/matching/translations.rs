//! Translates the most common labels from German, French, Spanish, Italian, Portuguese and Dutch. The table is used
//! only when the page's language has changed, and only for whole labels.

use super::meaning::{Relation, relate};
use crate::words::words;

/// Each entry is an English label followed by its translations.
const LABELS: &[&str] = &[
    "save|speichern|enregistrer|sauvegarder|guardar|salva|salvar|opslaan",
    "submit|senden|absenden|envoyer|soumettre|enviar|invia|verzenden|versturen",
    "cancel|abbrechen|annuler|cancelar|annulla|annuleren",
    "close|schließen|fermer|cerrar|chiudi|fechar|sluiten",
    "confirm|bestätigen|confirmer|valider|confirmar|conferma|bevestigen|ja|oui|sí|sì|sim",
    "delete|löschen|entfernen|supprimer|eliminar|borrar|elimina|rimuovi|excluir|remover|verwijderen",
    "edit|bearbeiten|ändern|modifier|editar|modificar|modifica|bewerken|wijzigen",
    "add|hinzufügen|neu|erstellen|ajouter|nouveau|créer|añadir|agregar|crear|aggiungi|crea|adicionar|criar|toevoegen",
    "search|suchen|suche|rechercher|recherche|buscar|cerca|pesquisar|zoeken",
    "next|weiter|suivant|continuer|siguiente|continuar|avanti|continua|próximo|volgende",
    "back|zurück|retour|précédent|atrás|volver|anterior|indietro|voltar|terug|vorige",
    "sign in|anmelden|einloggen|se connecter|connexion|iniciar sesión|accedi|entrar|inloggen",
    "sign out|abmelden|ausloggen|se déconnecter|déconnexion|cerrar sesión|esci|sair|uitloggen",
    "sign up|registrieren|sinscrire|inscription|registrarse|registrati|registreren",
    "accept|genehmigen|akzeptieren|annehmen|approuver|accepter|aprobar|approva|accetta|aprovar|aceitar|goedkeuren",
    "reject|ablehnen|rejeter|refuser|rechazar|rifiuta|rejeitar|recusar|afwijzen|weigeren",
    "enable|aktivieren|activer|activar|attiva|ativar|inschakelen",
    "disable|deaktivieren|désactiver|desactivar|disattiva|desativar|uitschakelen",
    "download|herunterladen|exportieren|exporter|descargar|exportar|scarica|esporta|baixar|downloaden|exporteren",
    "upload|hochladen|importieren|importer|téléverser|subir|importar|carica|importa|uploaden|importeren",
    "print|drucken|imprimer|imprimir|stampa|afdrukken",
    "reset|zurücksetzen|réinitialiser|restablecer|reimposta|redefinir",
    "pay|bezahlen|zahlen|payer|pagar|paga|betalen",
    "settings|einstellungen|paramètres|ajustes|configuración|impostazioni|configurações|instellingen",
    "help|hilfe|aide|ayuda|aiuto|ajuda|hulp",
    "email|e mail adresse|courriel|adresse e mail|correo|correo electrónico|e mailadres",
    "phone|telefon|téléphone|teléfono|telefono|telefone|telefoon",
    "username|benutzername|nom dutilisateur|nombre de usuario|usuario|nome utente|gebruikersnaam",
    "password|passwort|kennwort|mot de passe|contraseña|senha|wachtwoord",
    "first name|vorname|prénom|voornaam",
    "last name|nachname|nom de famille|apellido|apellidos|cognome|sobrenome|achternaam",
    "street|straße|rue|calle|rua|straat",
    "city|stadt|ort|ville|ciudad|città|cidade|plaats",
    "postcode|postleitzahl|plz|code postal|código postal",
    "country|land|país|paese",
    "company|firma|unternehmen|société|entreprise|empresa|azienda|bedrijf",
    "quantity|menge|anzahl|quantité|cantidad|quantità|quantidade|aantal",
];

/// Relates two labels after translating them to English. Returns `None` if neither is in the table, or
/// if the result is inconclusive.
pub fn relate_translated(old: &str, new: &str) -> Option<Relation> {
    let english = |label: &str| {
        let label = words(label).join(" ");
        LABELS.iter().find(|line| line.split('|').skip(1).any(|known| known == label))?.split('|').next()
    };
    let (before, now) = (english(old), english(new));
    before.or(now)?;
    match relate(before.unwrap_or(old), now.unwrap_or(new), &[]) {
        Relation::Same | Relation::Reworded => Some(Relation::Reworded),
        // A translator may shorten "Save order" to one word, so a looser match proves nothing. A conflict such as
        // "Save" and "Cancel" still counts.
        Relation::Conflicting => Some(Relation::Conflicting),
        _ => None,
    }
}
