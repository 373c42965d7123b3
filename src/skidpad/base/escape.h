#pragma once

// Keeps a user's names and ids plain text, wherever they are shown.

#include <string>
#include <string_view>

namespace skidpad {

// Valid UTF-8, with a space for each control character other than those in `kept`.
std::string Printable(std::string_view text, std::string_view kept = "");
// Safe inside the text or a quoted attribute of HTML and XML.
std::string EscapeMarkup(std::string_view text);
// Stays plain text in Markdown, also in a table's cell.
std::string EscapeMarkdown(std::string_view text);
// One word for a POSIX shell.
std::string ShellQuote(std::string_view text);

}  // namespace skidpad
