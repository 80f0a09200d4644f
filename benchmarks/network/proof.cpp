#include "benchmarks/network/proof.hpp"

#include <thread>

#include "store/text.hpp"

namespace shakedown {
namespace {

// Between nodes the transfer must dwarf their other traffic, so it is as large as fits in a time.
constexpr Seconds kFirstTransfer(0.25);
constexpr Seconds kSecondTransfer(2);
constexpr std::uint64_t kBytesWithinNode = 8 << 20;
// Some drivers bring their counters up to date only once a second.
constexpr Seconds kCounterLag(1.2);

Passage trace(const Link& link, const SystemFiles& files, Seconds time, bool share_memory) {
  const Traffic before = read_traffic(files);
  const std::uint64_t bytes = link.send_known_volume(kProofMessageBytes, share_memory ? kSecondTransfer : time,
                                                     share_memory ? kBytesWithinNode : UINT64_MAX);
  link.ranks().barrier();
  Passage passage = passage_of(before, read_traffic(files), bytes, share_memory);
  // That no interface has counted the bytes is known only once the late ones have had their time.
  const bool by_tcp = passage.transport == Transport::ethernet || passage.transport == Transport::ipoib;
  if (share_memory || (by_tcp && passage.share >= 0.9)) return passage;
  std::this_thread::sleep_for(kCounterLag);
  return passage_of(before, read_traffic(files), bytes, share_memory);
}

}  // namespace

Proof::Proof(Crew& crew, const Buffers& buffers) : crew_(crew) {
  const Context& context = crew.context();
  if (crew.spans_nodes() && crew.is_leader()) ports_.emplace(files_);
  blank_ = {.part = context.find(kRail).value_or(""),
            .parameters = crew.spans_nodes() ? kBetweenNodes : kWithinNode,
            .provenance = buffers.provenance()};
  blank_.parameters.insert(buffers.parameters().begin(), buffers.parameters().end());
  if (const auto planned = context.find(kTransport)) blank_.parameters[kTransport.name] = *planned;

  std::vector<Figure> figures;
  for (const Round& round : pair_by_node(context.nodes())) {
    crew.begin("while proving the transport", kFirstTransfer + kSecondTransfer + 2 * kCounterLag);
    const std::optional<Crew::End> end = crew.join(round, buffers);
    if (!end) continue;
    crew.await(crew.node_of(end->peer));
    const auto [passage, figure] = prove(*end);
    // A node that only partners the odd one out keeps what its own pair showed.
    if (!figures.empty()) continue;
    passage_ = passage;
    figures.push_back(figure);
  }
  crew.end();
  context.record_all(figures);
  blank_.provenance["transport"] = to_string(passage_.transport);
}

std::pair<Passage, Figure> Proof::prove(const Crew::End& end) const {
  const Communicator& pair = end.link.ranks();
  const Arguments& arguments = crew_.context().arguments();
  const bool share_memory = pair.same_node().size() == 2;
  const Obstacles mine = obstacles_to_transport(arguments, files_);
  const Obstacles its{pair.all_gather(mine.hardware)[1 - pair.rank()], pair.all_gather(mine.setting)[1 - pair.rank()]};
  const std::string& peer = crew_.node_of(end.peer);
  const auto verify = [&](const Passage& passage) {
    return verify_transport(passage, arguments, files_, crew_.spans_nodes() ? std::optional(peer) : std::nullopt, its);
  };
  Passage passage = trace(end.link, files_, kFirstTransfer, share_memory);
  // A burst of other traffic must not fail a node.
  if (!share_memory && !pair.all(verify(passage).ok()))
    passage = trace(end.link, files_, kSecondTransfer, share_memory);

  Figure figure = blank_;
  figure.metric = kTransportProof.name;
  figure.samples = single_sample(passage.share);
  figure.peers = {peer};
  figure.verification = verify(passage);
  figure.provenance["transport"] = to_string(passage.transport);
  if (!passage.carriers.empty()) figure.provenance["carriers"] = joined(passage.carriers, ",");
  for (const Port& port : read_ports(files_))
    if (std::ranges::count(passage.carriers, port.name()) > 0) figure.provenance.merge(port.facts());
  if (crew_.spans_nodes()) figure.provenance["cpu"] = std::to_string(crew_.cpu_of(crew_.ranks().rank()));
  return {passage, figure};
}

void Proof::conclude() const {
  crew_.begin("at the end");
  crew_.context().record_all(ports_ ? ports_->figures(passage_.carriers) : std::vector<Figure>());
}

}  // namespace shakedown
