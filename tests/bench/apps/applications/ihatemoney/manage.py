"""Serves I Hate Money or changes its data, in the current folder. Usage: manage.py create | serve PORT | others | remove"""
import os
import sys
from datetime import date

from ihatemoney.models import Bill, Person, Project, db
from ihatemoney.run import create_app
from werkzeug.security import generate_password_hash


class Settings:
    SQLALCHEMY_DATABASE_URI = "sqlite:///" + os.path.abspath("data.sqlite")
    SECRET_KEY = "benchmark"
    SESSION_COOKIE_SECURE = False
    MAIL_SUPPRESS_SEND = True


def add_members(*names):
    db.session.add_all([Person(name=name, project_id="lindenstrasse", weight=1) for name in names])
    db.session.commit()


def add_bills(*bills):
    members = Person.query.all()
    for day, payer, what, amount in bills:
        bill = Bill(what=what, amount=amount, date=date(2024, 3, day), owers=list(members))
        bill.payer_id = next(member.id for member in members if member.name == payer)
        # Only the later version has currencies and kinds of bill.
        bill.original_currency, bill.converted_amount, bill.bill_type = "XXX", amount, "EXPENSE"
        bill.creation_date = bill.date
        db.session.add(bill)
        db.session.commit()


def create():
    password = generate_password_hash(os.environ["PASSWORD"], "pbkdf2:sha256:1")
    project = Project(id="lindenstrasse", name="WG Lindenstraße", password=password, contact_email="wg@example.org")
    project.default_currency = "XXX"
    db.session.add(project)
    add_members("Anna", "Jürgen", "Marlene", "Tobias")
    add_bills(
        (2, "Anna", "Internet", 39.9),
        (8, "Marlene", "Kinokarten", 44),
        (12, "Jürgen", "Stromrechnung März", 96),
        (19, "Tobias", "Putzmittel", 17.4),
    )


def others():
    add_members("Annika", "Marlon")
    add_bills(
        (1, "Jürgen", "Stromrechnung Februar", 96),
        (5, "Marlon", "Kinokarten Sonntag", 44),
        (10, "Marlene", "Konzertkarten", 44),
        (13, "Jürgen", "Gasrechnung März", 96),
        (22, "Annika", "Wocheneinkauf Markt", 62.4),
        (28, "Jürgen", "Stromrechnung März Nachzahlung", 12),
        (29, "Marlene", "Wochenendeinkauf", 62.4),
    )


def remove():
    db.session.delete(Bill.query.filter_by(what="Stromrechnung März").one())
    db.session.commit()


application = create_app(Settings)
if sys.argv[1] == "serve":
    application.run("127.0.0.1", int(sys.argv[2]))
else:
    with application.app_context():
        {"create": create, "others": others, "remove": remove}[sys.argv[1]]()
