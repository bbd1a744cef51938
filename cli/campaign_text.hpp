#pragma once

#include "tools/campaign/campaign.hpp"

namespace centerburst::cli {

/// The table of outcomes. Of many files it lists only those that failed.
std::string campaign_text(const CampaignSummary& summary);
/// Each one once.
std::string campaign_warnings(const CampaignSummary& summary);

}  // namespace centerburst::cli
