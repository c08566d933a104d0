"""The Chinese edition, made from the English one and gettext catalogues."""
