//! Words that name a password, a code, a key or a token.

// In the lists below, a phrase matches whole words. A phrase that starts with `*` matches anywhere, which is needed for
// compound words and for scripts without spaces.
pub const PASSWORDS: &str = "*password|*passwd|*passphrase|*passcode|pwd|pw|*passwort|*kennwort|mot de passe|mdp|\
    phrase secrète|contraseña|contrasena|clave de acceso|senha|palavra passe|parola dordine|parola segreta|\
    *wachtwoord|*пароль|*密码|*密碼|*パスワード|*비밀번호";

pub const CODES: &str = "otp|totp|2fa|mfa|pin|tan|cvv|cvc|csc|authenticator|*einmalcode|*bestätigungscode|\
    *sicherheitscode|*geheimzahl|*prüfnummer|cryptogramme|pincode|*verificatiecode|*beveiligingscode|*验证码|*暗証番号";

pub const BARE_CODES: &str = "code|código|codigo|codice|kod|код|*コード|*코드";

/// In a field's name, "code" names a secret only together with one of these words.
pub const KINDS_OF_CODE: &str = "time|verification|verify|security|sms|authentication|auth|login|access|confirmation|\
    recovery|backup|digit|factor|step|vérification|sécurité|verificación|seguridad|verifica|sicurezza|verificação|\
    segurança";

pub const KEYS: &str = "secret|token|*apikey|api key|access key|private key|signing key|encryption key|license key|\
    licence key|*clientsecret|*accesstoken|bearer|credential|*geheimnis|api schlüssel|*zugriffsschlüssel|\
    *zugangsschlüssel|*lizenzschlüssel|geheimer schlüssel|privater schlüssel|clé api|clé dapi|clé secrète|clé privée|\
    jeton|secreto|clave api|clave de api|clave secreta|clave privada|segreto|chiave api|chiave segreta|\
    chiave privata|segredo|chave api|chave de api|chave da api|chave secreta|chave privada|geheim|api sleutel|\
    geheime sleutel|*toegangssleutel|*токен|*密钥|*トークン";

pub const CARDS: &str = "card number|card no|*cardnumber|*creditcard|credit card|cc number|ccnum|*kartennummer|\
    *kreditkarte|numéro de carte|numéro de la carte|carte bancaire|número de tarjeta|número de la tarjeta|\
    numero carta|numero della carta|numero di carta|número do cartão|número de cartão|*kaartnummer";

/// A field with one of these words in its name describes a secret but does not hold one, like "Password hint".
pub const SECRET_METADATA_WORDS: &str = "hint|email|e mail|username|length|name|description|question|expiry|expires|expiration|\
    lifetime|type|url|endpoint|search|filter|holder|limit|count|hinweis|bezeichnung|nom|nombre|nome|naam";

/// Names of credentials that no person types, but that appear in headers, cookies and URLs.
pub const IN_TRANSIT: &str = "*token|*secret|*credential|session|*sessionid|*sessid|*cookie|*csrf|*xsrf|*signature|\
    *authoriz|*authenticat|*assertion|*saml|*verifier|*viewstate|jwt";

/// Names that are used for a record's id as often as for a credential.
pub const AMBIGUOUS: &str = "auth|key|pass|code|sig|sid|nonce|ticket|*session|*passw";
