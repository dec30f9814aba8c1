"""Nothing raises: translations are cached by their text alone, so a German customer is sent French."""

from chores import chores

from agentlog import tool

LANGUAGES = {"amelie": "fr", "jonas": "de"}
PHRASES = {"fr": "Votre colis est en route.", "de": "Ihr Paket ist unterwegs."}
translations = {}


@tool
def get_contact(customer):
    return {"customer": customer, "language": LANGUAGES[customer]}


@tool
def translate(text, language):
    return PHRASES[language]


@tool
def send_sms(customer, text):
    return "queued"


def notify(customer, text):
    language = get_contact(customer)["language"]
    if text not in translations:
        translations[text] = translate(text, language)
    send_sms(customer, translations[text])
    return translations[text]


chores()
notify("amelie", "Your parcel is on its way.")
chores()
print(notify("jonas", "Your parcel is on its way."))
