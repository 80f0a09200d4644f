#pragma once

#include <pugixml.hpp>
#include <string>

#include "harness/schedulers/dialogue.hpp"

namespace shakedown {

// The XML in a command's reply, which may have a banner before it, be several documents, or be empty. One that is cut
// short must not pass for a shorter list, and is a SchedulerError.
inline pugi::xml_document ask_xml(const Words& command) {
  const std::string reply = ask(command);
  pugi::xml_document document;
  const pugi::xml_parse_result result = document.load_string(reply.c_str(), pugi::parse_default | pugi::parse_fragment);
  if (!result)
    throw SchedulerError(SchedulerError::Kind::unanswered,
                         command.front() + " gave unreadable XML: " + result.description());
  return document;
}

}  // namespace shakedown
