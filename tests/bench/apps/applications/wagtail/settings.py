"""A small site for the benchmark. Its data is in the working directory."""

from importlib.util import find_spec

CORE = "wagtail.core" if find_spec("wagtail.core") else "wagtail"
WAGTAIL_APPS = "contrib.forms contrib.redirects embeds sites users snippets documents images search admin"
DJANGO_APPS = "auth contenttypes sessions messages staticfiles"

INSTALLED_APPS = [
    "news",
    *(f"wagtail.{name}" for name in WAGTAIL_APPS.split()),
    CORE,
    "modelcluster",
    "taggit",
    "django_filters",
    *(f"django.contrib.{name}" for name in DJANGO_APPS.split()),
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.db"}}
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
ROOT_URLCONF = "urls"
SECRET_KEY = "only for the benchmark"
STATIC_URL = "/static/"
TIME_ZONE = "UTC"
USE_TZ = True

WAGTAIL_SITE_NAME = "Corner shop"
WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
WAGTAILADMIN_BASE_URL = "http://127.0.0.1"
